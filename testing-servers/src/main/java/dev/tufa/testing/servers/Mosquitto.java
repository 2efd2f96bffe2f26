package dev.tufa.testing.servers;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The Mosquitto MQTT broker, which saves its sessions when it is stopped. */
public final class Mosquitto extends ServerProgram {

  /** {@code settings} are further lines of its configuration. */
  public Mosquitto(Path folder, String... settings) throws IOException, InterruptedException {
    super("mosquitto", folder);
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
  List<String> arguments() {
    return List.of("-c", folder.resolve("mosquitto.conf").toString());
  }

  @Override
  void probe() throws IOException {
    Loopback.connect(port).close();
  }
}
