package dev.tufa.connectors.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tufa.testing.Sql;
import java.nio.file.Path;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FileNameTest {
  @Test
  void aSinkWritesNoTextToAFileThatPromisesParquet(@TempDir Path folder) throws SQLException {
    try (Sql sql = Sql.inMemory()) {
      sql.run("CREATE STREAM s (time TIMESTAMP)");
      String sink =
          "CREATE SINK saved FROM s WITH (type = 'file', path = '"
              + folder.resolve("s.parquet")
              + "')";
      assertThatThrownBy(() -> sql.run(sink)).hasMessageContaining("cannot write a .parquet file");
    }
    assertThat(folder).isEmptyDirectory();
  }
}
