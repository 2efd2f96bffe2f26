package dev.tufa.adapter.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tufa.testing.Sql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Files in the layouts of real programs, from {@code layouts.txt}. */
class CsvLayoutTest {
  private static Sql sql;
  @TempDir Path folder;

  @BeforeAll
  static void open() throws SQLException {
    sql = Sql.inMemory();
  }

  @AfterAll
  static void close() throws SQLException {
    sql.close();
  }

  record Layout(String name, String text, List<String> readings) {
    @Override
    public String toString() {
      return name;
    }
  }

  static List<Layout> layouts() throws IOException {
    List<Layout> layouts = new ArrayList<>();
    String all = Files.readString(Path.of("src/test/resources/layouts.txt"));
    for (String entry : all.substring(all.indexOf("\n== ") + 4).split("\n== ", -1)) {
      List<String> parts = List.of(entry.strip().split("\n=>"));
      String[] file = parts.get(0).split("\n", 2);
      layouts.add(new Layout(file[0], file[1] + "\n", parts.subList(1, parts.size())));
    }
    return layouts;
  }

  @ParameterizedTest
  @MethodSource("layouts")
  void aFileGivesItsRowsOrNamesTheOption(Layout layout) throws Exception {
    assertThat(layout.readings()).isNotEmpty();
    for (String lineEnd : List.of("\n", "\r\n")) {
      Path file = Files.writeString(folder.resolve("in.csv"), layout.text().replace("\n", lineEnd));
      for (String reading : layout.readings()) {
        String[] parts = reading.split("\n", 2);
        String query = "SELECT * FROM read_csv('%s', '%s')".formatted(file, parts[0].strip());
        if (parts[1].startsWith("! ")) {
          assertThatThrownBy(() -> table(query))
              .hasMessageContainingAll(parts[1].substring(2).strip().split(" \\.\\.\\. "));
        } else {
          assertThat(table(query)).isEqualTo(parts[1].strip());
        }
      }
    }
  }

  private static String table(String query) throws SQLException {
    try (Statement statement = sql.connection().createStatement();
        ResultSet rows = statement.executeQuery(query)) {
      List<String> columns = new ArrayList<>();
      for (int i = 1; i <= rows.getMetaData().getColumnCount(); i++) {
        columns.add(
            rows.getMetaData().getColumnName(i) + " " + rows.getMetaData().getColumnTypeName(i));
      }
      return (String.join(", ", columns) + "\n" + String.join("\n", Sql.lines(rows)))
          .replace(":00.000", "")
          .strip();
    }
  }

  @Test
  void theColumnsOfAStreamSettleWhichLineIsTheHeader() throws Exception {
    Path file = Files.writeString(folder.resolve("in.csv"), "Staff\nname,city\nAnn,Rome\n");
    sql.run("CREATE TABLE staff (name VARCHAR, city VARCHAR)", "COPY staff FROM '" + file + "'");
    assertThat(sql.lines("SELECT * FROM staff")).containsExactly("Ann, Rome");
  }

  @Test
  void aColumnThatAppearsFarDownIsFound() throws Exception {
    String text = "time,temp\n" + "2024-01-01,1\n".repeat(900) + "time,temp,rh\n2024-01-02,2,40\n";
    Path file = Files.writeString(folder.resolve("in.csv"), text);
    sql.run("CREATE STREAM s (time TIMESTAMP, temp INT, rh INT)", "COPY s FROM '" + file + "'");
    assertThat(sql.text("SELECT count(*), sum(rh) FROM s")).isEqualTo("901, 40");
  }

  @Test
  void aHeaderBelowTheLinesThatAreSearchedNeedsItsLine() throws Exception {
    Path file =
        Files.writeString(folder.resolve("in.csv"), "# a, b, c\n".repeat(400) + "x,y\n1,2\n");
    assertThatThrownBy(() -> table("SELECT * FROM read_csv('" + file + "')"))
        .hasMessageContaining("header_line");
    assertThat(table("SELECT * FROM read_csv('" + file + "', 'header_line = 401')"))
        .isEqualTo("x BIGINT, y BIGINT\n1, 2");
  }

  @Test
  void aBooleanColumnTakesTheWordsOfDevicesAndDatabases() throws Exception {
    Path file =
        Files.writeString(folder.resolve("in.csv"), "n,b\n1,ON\n2,t\n3,Yes\n4,off\n5,f\n6,0\n");
    sql.run("CREATE TABLE flags (n INT, b BOOLEAN)", "COPY flags FROM '" + file + "'");
    assertThat(sql.lines("SELECT n FROM flags WHERE b ORDER BY n")).containsExactly("1", "2", "3");
    assertThat(sql.text("SELECT count(b) FROM flags")).isEqualTo("6");
  }
}
