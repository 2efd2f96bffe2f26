package dev.tufa.testing.servers;

import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Prometheus's Alertmanager, alone and with a receiver that sends nothing. */
public final class AlertmanagerServer extends ServerProgram {

  public AlertmanagerServer(Path folder) throws IOException, InterruptedException {
    super("prometheus-alertmanager", folder);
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
  List<String> arguments() {
    return List.of(
        "--config.file=" + folder.resolve("config.yml"),
        "--storage.path=" + folder,
        "--web.listen-address=127.0.0.1:" + port,
        "--cluster.listen-address=");
  }

  @Override
  void probe() throws IOException {
    alerts();
  }
}
