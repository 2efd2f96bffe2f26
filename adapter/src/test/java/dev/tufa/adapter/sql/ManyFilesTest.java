package dev.tufa.adapter.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tufa.testing.Sql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Paths with wildcards. */
class ManyFilesTest {
  @TempDir Path folder;
  private Sql sql;

  @BeforeEach
  void write() throws IOException, SQLException {
    sql = Sql.inMemory();
    Files.createDirectory(folder.resolve("old"));
    Files.writeString(folder.resolve("b.csv"), "v;time\n1,5;2024-01-01 10:00\n");
    Files.writeString(folder.resolve("a.csv"), "time,V\n2024-01-02 10:00,2\n");
    Files.writeString(folder.resolve(".c.csv"), "half written");
    Files.writeString(folder.resolve("old/z[1].csv"), "time,v\n2023-01-01 10:00,\n");
  }

  @AfterEach
  void close() throws SQLException {
    sql.close();
  }

  private List<String> lines(String script) throws SQLException {
    return Sql.lastLines(sql.connection(), script.replace("@", folder + "/").split("; ")).stream()
        .map(line -> line.replace(folder + "/", "@"))
        .toList();
  }

  @Test
  void filesAreMatchedByNameAndShareTheirTypes() throws SQLException {
    assertThat(lines("SELECT v / 4, filename FROM read_csv('@**/*.csv', 'filename = true')"))
        .containsExactly("0.5, @a.csv", "0.375, @b.csv", "null, @old/z[1].csv");
    assertThat(lines("SELECT count(*) FROM read_csv('@old/z[1].csv')")).containsExactly("1");
    assertThatThrownBy(() -> lines("SELECT * FROM read_json('@*.json')"))
        .hasMessageContaining("No file matches");
  }

  @Test
  void copyPutsAllFilesInTimeOrderOrStoresNone() throws Exception {
    lines(
        "CREATE STREAM s (time TIMESTAMP, filename VARCHAR, v DOUBLE); COPY (SELECT TIMESTAMP '2024-01-01 12:00:00' AS time, 3 AS v) TO '@c.parquet'; VALUES 1");
    String copy = "COPY s FROM '@?.*' WITH (filename = true); SELECT filename, v FROM s";
    assertThat(lines(copy)).containsExactly("@b.csv, 1.5", "@c.parquet, 3.0", "@a.csv, 2.0");
    Files.writeString(folder.resolve("d.csv"), "time,w\n2024-01-03 10:00,2\n");
    assertThatThrownBy(() -> lines(copy)).hasMessageContaining("'d.csv': There is no column 'v'");
    assertThat(lines("SELECT count(*) FROM s")).containsExactly("3");
  }
}
