package dev.tufa.testing.servers;

import dev.tufa.testing.Prerequisites;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** The Mosquitto MQTT broker, which saves its sessions when it is stopped. */
public final class Mosquitto implements TestServer {
  private final int port = Loopback.freePort();
  private final Path program = Prerequisites.program("mosquitto");
  private final Path folder;
  private @Nullable Process process;

  /** {@code settings} are further lines of its configuration. */
  public Mosquitto(Path folder, String... settings) throws IOException, InterruptedException {
    this.folder = Files.createDirectories(folder);
    Files.writeString(
        folder.resolve("mosquitto.conf"),
        """
        listener %d 127.0.0.1
        allow_anonymous true
        user %s
        persistence true
        persistence_location %s/
        max_queued_messages 0
        %s
        """
            .formatted(port, System.getProperty("user.name"), folder, String.join("\n", settings)));
    start();
  }

  public int port() {
    return port;
  }

  /** What it has logged since it last started. */
  public String log() throws IOException {
    return Files.readString(folder.resolve("log"));
  }

  @Override
  public void start() throws IOException, InterruptedException {
    process =
        new ProcessBuilder(program.toString(), "-c", folder.resolve("mosquitto.conf").toString())
            .redirectErrorStream(true)
            .redirectOutput(folder.resolve("log").toFile())
            .start();
    Loopback.eventually(() -> Loopback.connect(port).close());
  }

  @Override
  public void stop() throws InterruptedException {
    if (process != null) {
      process.destroy();
      process.waitFor();
      process = null;
    }
  }
}
