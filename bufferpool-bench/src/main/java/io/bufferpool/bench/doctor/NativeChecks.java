package io.bufferpool.bench.doctor;

import io.bufferpool.IoMethod;
import io.bufferpool.MemoryReport;
import org.jspecify.annotations.Nullable;

/** Says what the outcome of loading JNA, and of each NUMA system call, means for a pool. */
record NativeChecks(Findings findings) {
  static final int EPERM = 1;
  static final int ENOSYS = 38;

  void jnaFailed(Throwable error) {
    Throwable cause = error instanceof ExceptionInInitializerError && error.getCause() != null
        ? error.getCause()
        : error;
    findings.fact("JNA", "fails: " + cause.toString().replaceAll("\\s+", " "));
    String problem = "JNA does not load, so a pool runs on direct buffers as one node";
    if (cause instanceof IllegalCallerException) {
      needsNativeAccess(problem);
    } else {
      findings.shortfall(
          problem + "; it needs a writable folder that is not mounted noexec",
          "mkdir -p ~/.jna && java -Djna.tmpdir=$HOME/.jna ...",
          "docker run --tmpfs /jna:exec -e JDK_JAVA_OPTIONS=-Djna.tmpdir=/jna ...",
          "volumes: [{name: jna, emptyDir: {}}], volumeMounts: [{name: jna, mountPath: /jna}], env:"
              + " [{name: JDK_JAVA_OPTIONS, value: \"-Djna.tmpdir=/jna\"}]");
    }
  }

  /** Takes the method that a pool obtained, and why io_uring cannot be had if it cannot. */
  void io(IoMethod method, @Nullable String refusal) {
    findings.fact(
        "I/O method", method + (refusal == null ? "" : ", for want of io_uring: " + refusal));
    String profile =
        "add io_uring_setup and io_uring_enter to the allowed \"syscalls\" in a copy of the default seccomp profile, ";
    // Other reasons have no such remedy, or are reported with JNA.
    if (refusal != null && refusal.contains("seccomp")) {
      findings.shortfall(
          "The system refuses io_uring, so each transfer in flight takes a thread",
          "sysctl kernel.io_uring_disabled=0, and in the service's unit:"
              + " SystemCallFilter=io_uring_setup io_uring_enter",
          profile + "uring.json; docker run --security-opt seccomp=uring.json ...",
          profile
              + "/var/lib/kubelet/seccomp/uring.json; securityContext: {seccompProfile: {type:"
              + " Localhost, localhostProfile: uring.json}}");
    }
  }

  void frameAccess(MemoryReport.FrameAccess access) {
    findings.fact("Frame access", access.name());
    if (access == MemoryReport.FrameAccess.BUFFERS) {
      needsNativeAccess(
          "Cursors reach frames through buffers, which slows hits; unless -Dbufferpool.frameAccess"
              + " or the kind of processor forces that, native access mends it");
    }
  }

  private void needsNativeAccess(String problem) {
    String flag = "--enable-native-access=ALL-UNNAMED";
    findings.shortfall(
        problem,
        "java " + flag + " ...",
        "docker run -e JDK_JAVA_OPTIONS=" + flag + " ...",
        "env: [{name: JDK_JAVA_OPTIONS, value: \"" + flag + "\"}]");
  }

  /** Takes the error number of each call, or 0 if it worked. */
  void calls(int mbind, int movePages) {
    findings.fact("mbind", outcome(mbind));
    findings.fact("move_pages", outcome(movePages));
    if (mbind == ENOSYS) {
      findings.hostShortfall(
          "The kernel has no NUMA calls, which matters only on a machine with several nodes",
          "boot a kernel built with CONFIG_NUMA=y, or build the pool with binding(Demand.OFF)");
      return;
    }
    if (mbind != 0) {
      findings.shortfall(
          "mbind " + outcome(mbind) + ", so only the first touch places a pool's memory",
          "in the service's unit, after its other filters: SystemCallFilter=mbind get_mempolicy",
          "docker run --cap-add SYS_NICE ...",
          "securityContext: {capabilities: {add: [SYS_NICE]}}");
    }
    if (movePages != 0) {
      String profile =
          "add {\"names\": [\"move_pages\"], \"action\": \"SCMP_ACT_ALLOW\"} to \"syscalls\" in a"
              + " copy of the default seccomp profile, ";
      findings.shortfall(
          "move_pages " + outcome(movePages)
              + ", so a pool checks its placement in /proc/self/numa_maps instead; mending this is optional",
          "in the service's unit, after its other filters: SystemCallFilter=move_pages",
          profile + "numa.json; docker run --security-opt seccomp=numa.json ...",
          profile
              + "/var/lib/kubelet/seccomp/numa.json; securityContext: {seccompProfile: {type:"
              + " Localhost, localhostProfile: numa.json}}");
    }
  }

  private static String outcome(int errno) {
    return switch (errno) {
      case 0 -> "works";
      case EPERM -> "fails with EPERM";
      case ENOSYS -> "fails with ENOSYS";
      default -> "fails with errno " + errno;
    };
  }
}
