package io.bufferpool.bench;

import io.bufferpool.PoolMemoryException;
import io.bufferpool.bench.cli.UserError;
import io.bufferpool.bench.compare.CompareCommand;
import io.bufferpool.bench.crash.TortureCommand;
import io.bufferpool.bench.demo.DemoCommand;
import io.bufferpool.bench.doctor.DoctorCommand;
import io.bufferpool.bench.experiment.ExperimentCommand;
import io.bufferpool.bench.jmh.JmhCommand;
import io.bufferpool.bench.lucene.LuceneCommand;
import io.bufferpool.bench.remote.RemoteCommand;
import io.bufferpool.bench.replay.ReplayCommand;
import io.bufferpool.bench.ycsb.YcsbCommand;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.util.Objects;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ParameterException;

/** The jar's entry point: lists the commands, and turns a user's errors into one line each. */
@Command(
    name = Main.NAME,
    description = "Demonstrates and measures the bufferpool library.",
    mixinStandardHelpOptions = true,
    subcommands = {
      DemoCommand.class,
      DoctorCommand.class,
      ReplayCommand.class,
      ExperimentCommand.class,
      CompareCommand.class,
      YcsbCommand.class,
      LuceneCommand.class,
      RemoteCommand.class,
      JmhCommand.class,
      TortureCommand.class,
      CommandLine.HelpCommand.class
    })
public final class Main {
  static final String NAME = "bufferpool-bench";

  private Main() {}

  /** Runs a command, and exits with 0, with 1 if it failed, or with 2 for a bad command line. */
  public static void main(String[] args) {
    System.exit(commandLine().execute(args));
  }

  static CommandLine commandLine() {
    CommandLine tool = new CommandLine(new Main())
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setExpandAtFiles(false)
        .setParameterExceptionHandler((error, args) -> badUsage(error))
        .setExecutionExceptionHandler((error, command, parsed) -> failed(error, command));
    String version = Main.class.getPackage().getImplementationVersion();
    tool.getCommandSpec().version(NAME + " " + Objects.requireNonNullElse(version, "(unpackaged)"));
    return tool;
  }

  private static int badUsage(ParameterException error) {
    CommandLine command = error.getCommandLine();
    String name = command.getCommandSpec().qualifiedName();
    // picocli starts its messages about groups of options with a word that printError adds.
    String message = String.valueOf(error.getMessage()).replaceFirst("^Error: ", "");
    printError(command, message + " (see '" + name + " --help')");
    return CommandLine.ExitCode.USAGE;
  }

  /** Anything not listed here is a bug, and keeps its stack trace. */
  private static int failed(Exception error, CommandLine command) throws Exception {
    if (error instanceof AccessDeniedException denied) {
      printError(command, denied.getFile() + ": permission denied");
    } else if (error instanceof UserError || error instanceof PoolMemoryException) {
      printError(command, String.valueOf(error.getMessage()));
    } else if (error instanceof IOException) {
      printError(command, error.toString());
    } else {
      throw error;
    }
    return CommandLine.ExitCode.SOFTWARE;
  }

  private static void printError(CommandLine command, String message) {
    command.getErr().println("error: " + message.replaceAll("\\s*\\R\\s*", " "));
    command.getErr().flush();
  }
}
