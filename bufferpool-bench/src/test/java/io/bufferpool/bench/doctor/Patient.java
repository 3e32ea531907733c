package io.bufferpool.bench.doctor;

import io.bufferpool.BufferPool;
import io.bufferpool.FileOptions;
import io.bufferpool.PagedFile;
import io.bufferpool.bench.store.NoIoStore;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.rmi.server.RMISocketFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.locks.LockSupport;

/** A process for the doctor to watch. Each argument names a pool, and decides what ails it. */
final class Patient {
  private static final int PAGE = 512;
  private static final int FRAMES = 256;

  private Patient() {}

  public static void main(String[] names) throws IOException {
    RMISocketFactory.setSocketFactory(new Loopback());
    List<PagedFile> files = new ArrayList<>();
    for (String name : names) {
      BufferPool pool =
          BufferPool.builder().frames(FRAMES).pageSize(PAGE).jmxName(name).build();
      FileOptions options = name.equals("capped")
          ? FileOptions.defaults().withGroup(pool.group("tenant, \"a\"", 0, 64 * PAGE))
          : FileOptions.defaults();
      int pages = name.equals("small") ? 2 * FRAMES : FRAMES / 2;
      files.add(pool.open(new NoIoStore((long) pages * PAGE), options));
    }
    SplittableRandom random = new SplittableRandom(1);
    read(files, random, 20 * FRAMES);
    System.out.println("ready");
    ProcessHandle test = ProcessHandle.current().parent().orElseThrow();
    while (test.isAlive()) {
      read(files, random, 100);
      LockSupport.parkNanos(10_000_000);
    }
  }

  private static void read(List<PagedFile> files, SplittableRandom random, int accesses)
      throws IOException {
    for (PagedFile file : files) {
      for (int access = 0; access < accesses; access++) {
        file.read(random.nextLong(file.pageCount())).close();
      }
    }
  }

  /** Keeps the JMX agent's port on loopback. */
  private static final class Loopback extends RMISocketFactory {
    @Override
    public Socket createSocket(String host, int port) throws IOException {
      return new Socket(InetAddress.getLoopbackAddress(), port);
    }

    @Override
    public ServerSocket createServerSocket(int port) throws IOException {
      return new ServerSocket(port, 0, InetAddress.getLoopbackAddress());
    }
  }
}
