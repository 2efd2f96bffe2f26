package dev.tufa.server.project;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tufa.adapter.engine.Engine;
import dev.tufa.adapter.engine.EngineConfig;
import dev.tufa.adapter.jdbc.EmbeddedDriver;
import dev.tufa.adapter.parse.Scripts;
import dev.tufa.adapter.session.Access;
import dev.tufa.adapter.session.Role;
import dev.tufa.testing.Prerequisites;
import dev.tufa.testing.Sql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Runs each page's sql blocks in order. A csv block straight after one is what its last query
 * prints.
 */
class DocsTest {
  private static final Pattern EXAMPLE =
      Pattern.compile(
          "^```sql\n(.*?)^```\n(?:```csv\n(.*?)^```\n)?", Pattern.DOTALL | Pattern.MULTILINE);
  private static final Pattern LOCAL_LINK = Pattern.compile("]\\(([\\w./-]*)(?:#([\\w-]+))?\\)");

  @TempDir Path folder;

  static List<Path> pages() throws IOException {
    try (Stream<Path> docs = Files.list(Prerequisites.projectRoot().resolve("docs"))) {
      return Stream.concat(
              Stream.of("README.md", "CHANGELOG.md").map(Prerequisites.projectRoot()::resolve),
              docs)
          .filter(page -> page.toString().endsWith(".md"))
          .sorted()
          .toList();
    }
  }

  @ParameterizedTest
  @MethodSource("pages")
  void theExamplesRunAndPrintWhatIsShown(Path page) throws IOException, SQLException {
    try (Engine engine = Engine.open(EngineConfig.inMemory().withData(folder.resolve("data")));
        Connection connection =
            EmbeddedDriver.connect(engine, new Access("", Role.ADMIN, folder::resolve))) {
      for (MatchResult example : EXAMPLE.matcher(Files.readString(page)).results().toList()) {
        List<String> printed = List.of();
        for (String sql : Scripts.split(example.group(1))) {
          printed = run(connection, sql);
        }
        if (example.group(2) != null) {
          assertThat(printed).as(example.group(1)).isEqualTo(example.group(2).lines().toList());
        }
      }
    }
  }

  private static List<String> run(Connection connection, String sql) {
    List<String> lines = new ArrayList<>();
    try (Statement statement = connection.createStatement()) {
      if (statement.execute(sql) && !sql.contains("SELECT STREAM")) {
        ResultSet rows = statement.getResultSet();
        List<String> header = new ArrayList<>();
        while (header.size() < rows.getMetaData().getColumnCount()) {
          header.add(rows.getMetaData().getColumnLabel(header.size() + 1));
        }
        lines.add(String.join(",", header));
        Sql.lines(rows, Integer.MAX_VALUE).forEach(line -> lines.add(line.replace(", ", ",")));
      }
    } catch (SQLException e) {
      throw new AssertionError(sql + "\n" + e.getMessage(), e);
    }
    return lines;
  }

  @ParameterizedTest
  @MethodSource("pages")
  void everyLinkLeadsToAFileAndItsHeading(Path page) throws IOException {
    for (MatchResult link : LOCAL_LINK.matcher(Files.readString(page)).results().toList()) {
      Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
      assertThat(target).exists();
      if (link.group(2) != null) {
        assertThat(anchors(target)).as(link.group()).contains(link.group(2));
      }
    }
  }

  private static Stream<String> anchors(Path page) throws IOException {
    return Files.readAllLines(page).stream()
        .filter(line -> line.startsWith("#"))
        .map(
            line ->
                line.replaceAll("^#+ |[^\\w -]", "").replace(' ', '-').toLowerCase(Locale.ROOT));
  }

  @Test
  void theReadmeLinksEveryPage() throws IOException {
    String readme = Files.readString(Prerequisites.projectRoot().resolve("README.md"));
    assertThat(pages())
        .filteredOn(page -> page.getParent().endsWith("docs"))
        .allMatch(page -> readme.contains("(docs/" + page.getFileName()));
  }
}
