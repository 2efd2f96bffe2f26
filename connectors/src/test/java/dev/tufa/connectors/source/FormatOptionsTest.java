package dev.tufa.connectors.source;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tufa.testing.Sql;
import dev.tufa.testing.servers.Loopback;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;

class FormatOptionsTest {
  @Test
  void aSourceOfJsonTakesNoDelimiter() throws SQLException {
    try (Sql sql = Sql.inMemory()) {
      sql.run("CREATE STREAM s (time TIMESTAMP)");
      String source =
          "CREATE SOURCE feed INTO s WITH (type = 'tcp', port = "
              + Loopback.freePort()
              + ", delimiter = ';')";
      assertThatThrownBy(() -> sql.run(source)).hasMessageContaining("add format = 'csv'");
    }
  }
}
