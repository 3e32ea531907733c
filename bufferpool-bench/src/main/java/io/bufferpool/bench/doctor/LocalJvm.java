package io.bufferpool.bench.doctor;

import com.sun.tools.attach.AttachNotSupportedException;
import com.sun.tools.attach.VirtualMachine;
import io.bufferpool.bench.cli.UserError;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Path;
import javax.management.remote.JMXConnector;
import javax.management.remote.JMXConnectorFactory;
import javax.management.remote.JMXServiceURL;

/** Connects to the JMX server of another JVM on this machine, as JConsole does. */
final class LocalJvm {
  private static final int SIGQUIT = 3;

  private LocalJvm() {}

  @SuppressWarnings(
      "BanJNDI") // Only an address that holds its own stub is used, so nothing is looked up.
  static JMXConnector connect(long pid) throws IOException {
    if (ProcessHandle.of(pid).isEmpty()) {
      throw new UserError("there is no process " + pid + "; 'jcmd -l' lists the JVMs");
    }
    if (!isJvm(pid)) {
      throw new UserError("process " + pid + " is not a JVM that this user can attach to;"
          + " run doctor as the engine's user, in its container");
    }
    JMXServiceURL address = new JMXServiceURL(startAgent(pid));
    if (!address.getURLPath().startsWith("/stub/")) {
      throw new UserError("process " + pid + " gave an address that is not a local JMX agent's");
    }
    return JMXConnectorFactory.connect(address);
  }

  /**
   * Attaching sends SIGQUIT, which would end a process that does not catch it. A JVM that shares no
   * performance counters is not listed, so Linux is asked too.
   */
  private static boolean isJvm(long pid) {
    if (VirtualMachine.list().stream().anyMatch(jvm -> jvm.id().equals(Long.toString(pid)))) {
      return true;
    }
    Machine machine = new Machine(Path.of("/"));
    String caught = machine.field("proc/" + pid + "/status", "SigCgt");
    return machine.text("proc/" + pid + "/maps").contains("/libjvm.so")
        && new BigInteger("0" + caught, 16).testBit(SIGQUIT - 1);
  }

  private static String startAgent(long pid) {
    try {
      VirtualMachine jvm = VirtualMachine.attach(Long.toString(pid));
      try {
        return jvm.startLocalManagementAgent();
      } finally {
        jvm.detach();
      }
    } catch (AttachNotSupportedException | IOException e) {
      throw new UserError(
          "cannot attach to process " + pid + " (" + e.getMessage() + "); it needs the module"
              + " jdk.management.agent, and must not have -XX:+DisableAttachMechanism",
          e);
    }
  }
}
