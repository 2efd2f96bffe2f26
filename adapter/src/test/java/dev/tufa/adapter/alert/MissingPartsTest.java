package dev.tufa.adapter.alert;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tufa.adapter.ClockedEngine;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Alerts whose conditions have parts that are NULL. */
class MissingPartsTest {
  /** Rows are {@code a/b}, a second apart, with a dash for NULL. Transitions have their second. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          WHEN a > 5 OR a < b                               | 9/- 1/- 9/-             | RAISED 0, CLEARED 1, RAISED 2
          WHEN a NOT BETWEEN b AND 5                        | 9/- 1/- 9/-             | RAISED 0, CLEARED 1, RAISED 2
          WHEN (a > 5 OR b > 5) AND a > 0                   | 9/- 1/-                 | RAISED 0, CLEARED 1
          WHEN a > 5 OR b > 5                               | 9/- -/1 -/- 1/-         | RAISED 0, CLEARED 3
          WHEN a > 5 OR b > 5                               | 9/9 1/- -/1             | RAISED 0, CLEARED 2
          WHEN a > 5 OR b > 5 OR NULL                       | 9/9 1/1                 | RAISED 0
          WHEN a > 5 OR b > 5 FOR 2 SECONDS                 | 9/- 1/- 9/- -/1 9/-     | RAISED 4
          WHEN b = 0 OR a / b > 5                           | 9/0 1/1 9/1 -/1         | RAISED 0, CLEARED 1, RAISED 2
          WHEN a > 5 CLEAR WHEN a < 2 OR b < 2 FOR 1 SECOND | 9/- 1/- 3/- 1/- 1/-     | RAISED 0, CLEARED 4
          WINDOW 1 SECOND WHEN max(a) > 5 OR max(b) > 5     | 9/- 1/- 1/-             | RAISED 1, CLEARED 2
          WINDOW 1 SECOND WHEN a > max(a) OR b > max(b)     | 1/- 2/- 1/-             | RAISED 1, CLEARED 2
          WINDOW 1 SECOND WHEN a > 5 OR b > 5 FOR 1 SECOND CLEAR WHEN max(a) < 2 OR max(b) < 2 | 9/- 3/- 9/- 9/- 1/- 1/- | RAISED 3, CLEARED 5
          """)
  void aPartThatIsNullCountsOnlyIfItWasLastTrue(
      String clauses, String rows, String transitions, @TempDir Path folder) {
    try (ClockedEngine sql = new ClockedEngine(folder)) {
      sql.run("CREATE STREAM s (time TIMESTAMP, a INT, b INT); CREATE ALERT odd ON s " + clauses);
      String[] values = rows.replace("-", "NULL").replace('/', ',').split(" ", -1);
      for (int second = 0; second < values.length; second++) {
        sql.run(
            "INSERT INTO s VALUES ('2020-01-01 00:00:0%d', %s)".formatted(second, values[second]));
        if (second == 0) {
          sql.restart();
        }
      }
      String shown = "SELECT concat(state, ' ', extract(SECOND FROM time)) FROM odd";
      assertThat(String.join(", ", sql.run(shown))).isEqualTo(transitions);
      assertThat(sql.run("SELECT cause FROM sys.rejected_rows")).isEmpty();
    }
  }
}
