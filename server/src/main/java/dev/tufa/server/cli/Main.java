package dev.tufa.server.cli;

import dev.tufa.jdbc.backend.Errors;
import dev.tufa.jdbc.metadata.Product;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.io.BufferedOutputStream;
import java.io.Console;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;

/** The {@code tufa} command. A subcommand is a {@link Subcommand}, listed here. */
@CommandLine.Command(
    name = "tufa",
    description = "Finds anomalies in streams, in SQL.",
    mixinStandardHelpOptions = true,
    scope = CommandLine.ScopeType.INHERIT,
    subcommands = {
      DemoCommand.class,
      ScanCommand.class,
      SqlCommand.class,
      ApplyCommand.class,
      DumpCommand.class,
      ServeCommand.class,
      TestCommand.class,
      SubmitCommand.class,
      BackupCommand.class,
      SecureCommand.class,
      UserCommand.class,
      ClasspathCommand.class,
    })
public final class Main {
  /** Null where there is no terminal. */
  final @Nullable Console console;

  final InputStream in;
  final PrintStream out;
  final PrintStream err;

  private Main(@Nullable Console console, InputStream in, OutputStream out, OutputStream err) {
    this.console = console;
    this.in = in;
    this.out = new PrintStream(out, false, StandardCharsets.UTF_8);
    this.err = new PrintStream(err, true, StandardCharsets.UTF_8);
  }

  public static void main(String[] arguments) {
    Logging.configure(
        List.of(arguments).contains("--serve")
            || (arguments.length > 0 && arguments[0].equals("serve")));
    OutputStream out = new BufferedOutputStream(new FileOutputStream(FileDescriptor.out), 1 << 16);
    System.exit(new Main(terminal(), System.in, out, System.err).run(arguments));
  }

  /** Some Java releases give a console even when the streams are pipes, unless told not to. */
  @SuppressWarnings("SystemConsoleNull")
  private static @Nullable Console terminal() {
    System.setProperty("jdk.console", "java.base");
    return System.console();
  }

  /** Runs a command on these streams, and returns its exit status. */
  public static int run(InputStream in, OutputStream out, OutputStream err, String... arguments) {
    return new Main(null, in, out, err).run(arguments);
  }

  private int run(String... arguments) {
    CommandLine line =
        new CommandLine(this)
            .setCaseInsensitiveEnumValuesAllowed(true)
            .setExpandAtFiles(false)
            .setOut(new PrintWriter(out, true, StandardCharsets.UTF_8))
            .setErr(new PrintWriter(err, true, StandardCharsets.UTF_8))
            .setParameterExceptionHandler(this::misused)
            .setExecutionExceptionHandler((failure, command, parsed) -> failed(failure));
    line.getCommandSpec().version(Product.NAME + " " + Product.VERSION);
    try {
      return line.execute(arguments.length == 0 ? new String[] {"--help"} : arguments);
    } catch (OutOfMemoryError e) {
      return failed(
          new TufaException(
              ErrorCode.LIMIT_EXCEEDED, "Out of memory. Allow more with TUFA_OPTS=-Xmx8g."));
    } finally {
      out.flush();
    }
  }

  private int misused(CommandLine.ParameterException mistake, String[] arguments) {
    err.println("Error: " + String.valueOf(mistake.getMessage()).replaceFirst("^Error: ", ""));
    err.printf("See '%s --help'.%n", mistake.getCommandLine().getCommandSpec().qualifiedName());
    return CommandLine.ExitCode.USAGE;
  }

  private int failed(Exception failure) {
    out.flush();
    err.println(
        "Error: "
            + (failure instanceof SQLException ? failure : Errors.forUser(failure)).getMessage());
    return CommandLine.ExitCode.SOFTWARE;
  }
}
