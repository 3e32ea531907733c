package io.bufferpool.bench.crash;

import io.bufferpool.PageHook;
import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * Keeps the ledger's checksum as a hook of an engine's own, which the pool has to try out before it trusts it.
 *
 * @param fault runs first in each call, and may throw
 * @param throwsAtDamage whether it throws at a damaged page, as a cipher with a tag does
 */
record FaultyHook(Ledger.Step fault, boolean throwsAtDamage) implements PageHook {
  @Override
  public boolean afterRead(long page, ByteBuffer bytes) throws IOException {
    fault.run();
    boolean sound = Ledger.CHECKSUM.afterRead(page, bytes);
    if (!sound && throwsAtDamage) {
      throw new IOException("page " + page + " is damaged");
    }
    return sound;
  }

  @Override
  public void beforeWrite(long page, ByteBuffer copy) throws IOException {
    fault.run();
    Ledger.CHECKSUM.beforeWrite(page, copy);
  }
}
