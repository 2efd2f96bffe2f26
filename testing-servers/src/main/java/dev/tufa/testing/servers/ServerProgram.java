package dev.tufa.testing.servers;

import dev.tufa.testing.Prerequisites;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A server that is one process, which writes its output to the file {@code log} in its folder. */
abstract class ServerProgram implements TestServer {
  final int port = Loopback.freePort();
  final Path folder;
  private final Path program;
  private @Nullable Process process;

  ServerProgram(String name, Path folder) throws IOException {
    program = Prerequisites.program(name);
    this.folder = Files.createDirectories(folder);
  }

  abstract List<String> arguments();

  /** Fails until the server takes connections. */
  abstract void probe() throws Exception;

  @Override
  public final void start() throws IOException, InterruptedException {
    process =
        new ProcessBuilder(
                Stream.concat(Stream.of(program.toString()), arguments().stream()).toList())
            .redirectErrorStream(true)
            .redirectOutput(folder.resolve("log").toFile())
            .start();
    Loopback.eventually(this::probe);
  }

  @Override
  public final void stop() throws InterruptedException {
    if (process != null) {
      process.destroy();
      process.waitFor();
      process = null;
    }
  }
}
