package dev.tufa.testing.servers;

import dev.tufa.testing.Prerequisites;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Prometheus's Alertmanager, alone and with a receiver that sends nothing. */
public final class AlertmanagerServer implements TestServer {
  private final int port = Loopback.freePort();
  private final Path program = Prerequisites.program("prometheus-alertmanager");
  private final Path folder;
  private @Nullable Process process;

  public AlertmanagerServer(Path folder) throws IOException, InterruptedException {
    this.folder = Files.createDirectories(folder);
    Files.writeString(
        folder.resolve("config.yml"), "route: {receiver: none}\nreceivers: [{name: none}]\n");
    start();
  }

  public String alertsUrl() {
    return "http://127.0.0.1:" + port + "/api/v2/alerts";
  }

  /** The alerts that are firing, as a JSON array. */
  public String alerts() throws IOException {
    try (InputStream in = URI.create(alertsUrl()).toURL().openStream()) {
      return new String(in.readAllBytes(), StandardCharsets.UTF_8);
    }
  }

  @Override
  public void start() throws IOException, InterruptedException {
    process =
        new ProcessBuilder(
                program.toString(),
                "--config.file=" + folder.resolve("config.yml"),
                "--storage.path=" + folder,
                "--web.listen-address=127.0.0.1:" + port,
                "--cluster.listen-address=")
            .redirectErrorStream(true)
            .redirectOutput(folder.resolve("log").toFile())
            .start();
    Loopback.eventually(this::alerts);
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
