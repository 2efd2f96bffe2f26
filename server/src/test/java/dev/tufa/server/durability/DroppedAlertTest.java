package dev.tufa.server.durability;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tufa.testing.Sql;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DroppedAlertTest {
  @ParameterizedTest
  @ValueSource(strings = {"ALERT hot", "STREAM s"})
  void aSinkGetsTheClearsBeforeItIsDroppedToo(String dropped, @TempDir Path root) throws Exception {
    Path file = root.resolve("told.jsonl");
    try (Sql tufa = Sql.inFolder(root.resolve("data"))) {
      tufa.run(
          "CREATE STREAM s (time TIMESTAMP, k VARCHAR, v DOUBLE)",
          "CREATE ALERT hot ON s PARTITION BY k WHEN v > 1",
          "CREATE SINK told FROM hot WITH (type = 'file', path = '" + file + "')",
          "INSERT INTO s VALUES ('2024-01-01 00:00:00', 'a', 2), ('2024-01-01 00:00:00', 'b', 0)",
          "DROP " + dropped + " CASCADE");
    }
    assertThat(Files.readAllLines(file))
        .satisfiesExactly(
            raise -> assertThat(raise).contains("\"a\"", "RAISED"),
            clear -> assertThat(clear).contains("\"a\"", "CLEARED", "dropped"));
  }
}
