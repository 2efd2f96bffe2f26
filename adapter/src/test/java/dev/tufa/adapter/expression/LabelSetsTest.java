package dev.tufa.adapter.expression;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tufa.testing.Sql;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;

class LabelSetsTest {
  @Test
  void aTextThatIsRememberedGivesWhatItGaveWhenItWasParsed() throws SQLException {
    String labels = "{\"job\":\"a\\\"b\",\"le\":\"1\",\"le\":\"2\"}";
    String reading = "{\"job\":\"c\",\"le\":1.50}";
    try (Sql sql = Sql.inMemory()) {
      sql.run("CREATE STREAM s (doc VARCHAR)");
      sql.insert("s", List.of(List.of(labels), List.of(reading)));
      for (int pass = 0; pass < 2; pass++) {
        assertThat(
                sql.lines(
                    "SELECT doc->>'job', doc->>'le', doc->>'x', doc->'le', doc->>'$.le' FROM s"))
            .containsExactly("a\"b, 2, null, \"2\", 2", "c, 1.50, null, 1.50, 1.50");
        assertThat(LabelSets.find(labels)).containsExactly("job", "a\"b", "le", "2");
        assertThat(LabelSets.find(reading)).isNull();
      }
    }
  }
}
