package dev.tufa.server.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tufa.adapter.parse.Scripts;
import dev.tufa.server.postgres.sql.Dialect;
import dev.tufa.server.postgres.sql.Lexer;
import dev.tufa.server.postgres.sql.Node;
import dev.tufa.server.postgres.sql.SessionFunctions;
import dev.tufa.server.postgres.sql.SessionValues;
import dev.tufa.server.postgres.sql.Translation;
import dev.tufa.testing.Prerequisites;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A rule must be stored with the same text from any client. */
class DialectTest {
  private static final Pattern SQL_BLOCK = Pattern.compile("(?s)```sql\\n(.*?)```");

  private record NoSession() implements SessionValues {
    @Override
    public String setting(String name) {
      throw new AssertionError("A definition asked for " + name);
    }

    @Override
    public int processId() {
      return 0;
    }

    @Override
    public boolean mayWrite() {
      return true;
    }
  }

  @Test
  void theManualsDefinitionsPassThroughUnchanged() throws IOException {
    List<String> definitions = new ArrayList<>();
    try (Stream<Path> pages = Files.list(Prerequisites.projectRoot().resolve("docs"))) {
      for (Path page : pages.filter(each -> each.toString().endsWith(".md")).toList()) {
        SQL_BLOCK
            .matcher(Files.readString(page))
            .results()
            .flatMap(block -> Scripts.split(block.group(1)).stream())
            .filter(sql -> sql.matches("(?s)(CREATE|ALTER) .*") && !sql.contains("::"))
            .forEach(definitions::add);
      }
    }
    assertThat(definitions).hasSizeGreaterThan(50);
    definitions.forEach(
        sql -> {
          List<Node> nodes = Lexer.statements(sql).get(0);
          assertThat(
                  new Translation(Dialect.translate(nodes, new SessionFunctions(new NoSession())))
                      .sql())
              .isEqualTo(new Translation(nodes).sql());
        });
  }
}
