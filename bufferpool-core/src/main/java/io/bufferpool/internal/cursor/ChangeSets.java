package io.bufferpool.internal.cursor;

import io.bufferpool.ChangeSet;
import io.bufferpool.PageCursor;
import io.bufferpool.PoolExhaustedException;
import io.bufferpool.internal.file.CachedFile;
import io.bufferpool.internal.file.Promises;
import io.bufferpool.internal.file.Withheld;
import io.bufferpool.internal.support.Backoff;
import io.bufferpool.internal.table.PageState;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** A pool's change sets. */
public final class ChangeSets {

  private final SlowPath slow;
  private final Promises promises;

  private record Member(Entrance entrance, long page, Withheld.Before before) {}

  public ChangeSets(SlowPath slow, Promises promises) {
    this.promises = promises;
    this.slow = slow;
  }

  public ChangeSet start() {
    return new OpenSet();
  }

  /**
   * Refuses to log a change to a page of an open set, except by that set's commit. A rollback would undo
   * the logged change, and an image would put the set's uncommitted bytes in the log.
   */
  static void checkMayLog(Cursor cursor) {
    Withheld.Before before = cursor.entrance.file.withheld().get(cursor.page);
    if (before != null && before.set() instanceof OpenSet set && !set.logging) {
      throw Misuse.wrongMode(cursor, "A page in a change set is logged only by that set's commit");
    }
  }

  private final class OpenSet implements ChangeSet {
    private final List<Member> members = new ArrayList<>();

    /** Entrances of its own, since the handle that a page came by may close before the set ends. */
    private final Map<CachedFile, Entrance> entrances = new HashMap<>();

    private boolean ended;

    /** True only while the commit holds all the pages, so their latches guard it. */
    private boolean logging;

    @Override
    public void add(PageCursor page) throws PoolExhaustedException {
      checkOpen();
      if (!(page instanceof Cursor cursor) || !cursor.entrance.slow.equals(slow)) {
        throw new IllegalArgumentException(
            "A change set takes pages of its own pool, but this is " + page);
      }
      CachedFile file = cursor.entrance.file;
      long lsn = slow.lsnBeforeHold(cursor);
      Withheld.Before known = file.withheld().get(cursor.page);
      if (known != null && equals(known.set())) {
        return;
      } else if (known != null || cursor.changed) {
        throw Misuse.wrongMode(
            cursor,
            known != null
                ? "A page is in one change set at a time"
                : "A page joins a change set before its first change");
      }
      Withheld.Before before = new Withheld.Before(this, new byte[cursor.pageSize], lsn);
      cursor.getBytes(0, before.bytes());
      promises.addToSet(file);
      members.add(new Member(
          entrances.computeIfAbsent(file, key -> Entrance.ofChangeSet(file, slow)),
          cursor.page,
          before));
      file.withheld().put(cursor.page, before);
    }

    @Override
    public long commit(Logger logger) throws IOException {
      checkOpen();
      List<Cursor> held =
          members.stream().map(member -> member.entrance().newCursor()).toList();
      try {
        for (int index : inLockOrder()) {
          held.get(index).write(members.get(index).page());
        }
        logging = true;
        long lsn = logger.log(Collections.unmodifiableList(held));
        for (int index = 0; index < held.size(); index++) {
          Cursor cursor = held.get(index);
          cursor.setLsn(lsn);
          if (cursor.page != members.get(index).page()) {
            throw Misuse.wrongMode(cursor, "A logger must not move its cursors");
          }
        }
        for (Cursor cursor : held) {
          cursor.entrance.file.withheld().remove(cursor.page);
          cursor.setLsn(lsn);
        }
        members.forEach(member -> promises.removeFromSets(member.entrance().file, 1));
        members.clear();
        ended = true;
        return lsn;
      } finally {
        logging = false;
        held.forEach(Cursor::close);
      }
    }

    /** Two commits have no page in common, so any order suits them. Engines mostly hold pages in this one. */
    private List<Integer> inLockOrder() {
      return IntStream.range(0, members.size())
          .boxed()
          .sorted(Comparator.comparingInt(
                  (Integer index) -> members.get(index).entrance().file.id())
              .thenComparingLong(index -> members.get(index).page()))
          .toList();
    }

    @Override
    public void close() throws IOException {
      ended = true;
      while (!members.isEmpty()) {
        if (tryRollBack(members.get(members.size() - 1))) {
          promises.removeFromSets(members.remove(members.size() - 1).entrance().file, 1);
        }
      }
    }

    /** Returns false if a close of the file began meanwhile. */
    private boolean tryRollBack(Member member) throws IOException {
      CachedFile file = member.entrance().file;
      // A close has dropped the page if it succeeds, and leaves it to be rolled back if it fails.
      if (!Backoff.until(
          () -> !file.extent().isClosing()
              || !PageState.isResident(file.table().state(member.page())),
          file.deadline())) {
        throw file.timeout(member.page(), file.deadline());
      }
      if (PageState.isResident(file.table().state(member.page()))
          && !file.durability().hasFailed()) {
        try (Cursor cursor = member.entrance().newCursor()) {
          cursor.write(member.page());
          cursor.putBytes(0, member.before().bytes());
          cursor.markUnchanged();
          file.withheld().remove(member.page());
        } catch (IllegalStateException e) {
          if (!file.extent().isClosing()) {
            throw e;
          }
          return false;
        }
      }
      return true;
    }

    private void checkOpen() {
      if (ended) {
        throw new IllegalStateException(
            "This change set has ended; start another with changeSet()");
      }
    }
  }
}
