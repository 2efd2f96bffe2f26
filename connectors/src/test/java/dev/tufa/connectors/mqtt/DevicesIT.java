package dev.tufa.connectors.mqtt;

import static dev.tufa.testing.servers.Loopback.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tufa.testing.Sql;
import dev.tufa.testing.servers.Loopback;
import dev.tufa.testing.servers.Mosquitto;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DevicesIT {
  @TempDir Path folder;

  @Test
  void topicsAndPayloadsOfAllShapesFillOneStream() throws Exception {
    int port = Loopback.freePort();
    try (Mosquitto broker = new Mosquitto(folder);
        Sql tufa = Sql.inMemory()) {
      String source =
          "CREATE SOURCE %s INTO plant WITH (type = 'mqtt', port = " + broker.port() + ", %s)";
      tufa.run(
          "CREATE STREAM plant (time TIMESTAMP, line INTEGER, pump VARCHAR, sensor VARCHAR, value DOUBLE)",
          source.formatted("bare", "format = 'value', topic = 'plant/{line}/{pump}/{sensor}'"),
          source.formatted(
              "tasmota",
              "topic = '$share/all/tele/{pump}/#', rows = '$.*', path.sensor = '@key', path.value = '@.Temperature'"),
          "CREATE SOURCE telegraf INTO plant WITH (type = 'tcp', format = 'influx', port = "
              + port
              + ")");
      eventually(
          () ->
              assertThat(tufa.lines("SELECT DISTINCT status FROM sys.connectors"))
                  .containsExactly("running"));

      Peer.publish(broker, "plant/one/p7/flow", false, List.of("9"));
      Peer.publish(broker, "plant/1/p7/flow", false, List.of("1.5"));
      Peer.publish(
          broker,
          "tele/p8/SENSOR",
          false,
          List.of(
              "{\"Time\":\"2024-01-01T00:00:00\",\"DS18B20\":{\"Temperature\":2.5},\"TempUnit\":\"C\"}"));
      try (Socket socket = Loopback.connect(port)) {
        socket
            .getOutputStream()
            .write("m,line=2,pump=p9 value=3.5\n".getBytes(StandardCharsets.UTF_8));
      }
      eventually(
          () ->
              assertThat(tufa.lines("SELECT line, pump, sensor, value FROM plant ORDER BY value"))
                  .containsExactly(
                      "1, p7, flow, 1.5", "null, p8, DS18B20, 2.5", "2, p9, null, 3.5"));
      eventually(
          () -> assertThat(tufa.text("SELECT * FROM sys.rejected_rows")).contains("'one' is not"));

      assertThatThrownBy(() -> tufa.run("ALTER STREAM plant RENAME COLUMN line TO lane"))
          .hasMessageContaining("bare");
      for (String topic : List.of("plant/{lane}", "plant/p{pump}", "{pump}/{pump}")) {
        assertThatThrownBy(() -> tufa.run(source.formatted("bad", "topic = '" + topic + "'")))
            .hasMessageContaining("time, line, pump");
      }
    }
  }
}
