package dev.tufa.server.cli;

import dev.tufa.adapter.parse.ScriptText;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine;

/**
 * A subcommand of {@code tufa}. What it throws is printed as one line, and the exit status is 1.
 */
abstract class Subcommand implements Callable<Integer> {
  @SuppressWarnings("NullAway.Init") // Set by picocli.
  @CommandLine.Spec
  private CommandLine.Model.CommandSpec spec;

  /** Does the work, and returns the exit status. */
  @Override
  public abstract Integer call() throws Exception;

  /** The standard streams, in UTF-8. Output is buffered until it is flushed or the command ends. */
  final Main streams() {
    return (Main) spec.root().userObject();
  }

  /** A file of statements, or standard input for "-". */
  final String readScript(String name) throws IOException {
    return name.equals("-")
        ? ScriptText.decode(streams().in.readAllBytes(), name)
        : ScriptText.read(Path.of(name));
  }

  final CommandLine.ParameterException misuse(String message) {
    return new CommandLine.ParameterException(spec.commandLine(), message);
  }
}
