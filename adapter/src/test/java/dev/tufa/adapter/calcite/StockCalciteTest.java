package dev.tufa.adapter.calcite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tufa.testing.Prerequisites;
import dev.tufa.testing.Sql;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Properties;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The root model, through Calcite's own driver, parser and validator. */
class StockCalciteTest {
  private static final Path MODEL = Prerequisites.projectRoot().resolve("model.json");

  private static Sql calcite;
  private static Sql tufa;

  @BeforeAll
  static void open() throws SQLException {
    calcite = Sql.open("jdbc:calcite:model=" + MODEL);
    Properties settings = new Properties();
    settings.put("model", MODEL.toString());
    tufa = new Sql(DriverManager.getConnection("jdbc:tufa:", settings));
  }

  @AfterAll
  static void close() throws SQLException {
    calcite.close();
    tufa.close();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT STREAM * FROM `overheat`",
        "SELECT STREAM `time`, `temp` FROM `sensor` WHERE `temp` > 60",
        "SELECT STREAM outlier_window(`temp`, 7, 0.02) OVER (PARTITION BY `device` ORDER BY `time`) FROM `sensor`",
        "SELECT STREAM * FROM (SELECT changepoint_window(`temp`) OVER (ORDER BY `time`) AS c FROM `sensor`) WHERE c > 0.01",
        "SELECT STREAM max(`temp`) OVER w, median(`temp`) OVER w FROM `sensor` WINDOW w AS (PARTITION BY `device` ORDER BY `time` RANGE INTERVAL '1' MINUTE PRECEDING)",
        "SELECT STREAM TUMBLE_END(`time`, INTERVAL '10' MINUTE), count(*) FROM `sensor` GROUP BY TUMBLE(`time`, INTERVAL '10' MINUTE) LIMIT 2",
        "SELECT `device`, percentile(`temp`, 75) FROM `history`.`sensor` GROUP BY `device` ORDER BY 1",
        "SELECT CAST(`temp` AS INTEGER) FROM `history`.`sensor` ORDER BY 1 DESC",
        "SELECT count(DISTINCT CAST(`temp` AS INTEGER)), avg(`temp`) FROM `history`.`sensor`"
      })
  void givesWhatOurDriverGives(String written) throws SQLException {
    String query = written.replace('`', '"');
    assertThat(calcite.lines(query))
        .isNotEmpty()
        .isEqualTo(tufa.lines(query.replace("STREAM ", "").replace("\"history\".", "")));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "avg(%s)",
        "stddev(%s)",
        "stddev_samp(%s)",
        "stddev_pop(%s)",
        "variance(%s)",
        "var_samp(%s)",
        "var_pop(%s)",
        "covar_samp(%s, %<s)",
        "covar_pop(%s, %<s)",
        "regr_sxx(%s, %<s)",
        "regr_syy(%s, %<s)"
      })
  void statisticsAreOurs(String function) throws SQLException {
    for (String value :
        List.of("`temp` + 1e9", "CAST(`temp` AS INTEGER)", "CAST(`temp` AS DECIMAL(9, 2))")) {
      String call = function.formatted(value);
      givesWhatOurDriverGives(
          "SELECT STREAM "
              + call
              + " OVER (PARTITION BY `device` ORDER BY `time` ROWS 2 PRECEDING) FROM `sensor`");
      givesWhatOurDriverGives("SELECT " + call + " FROM `history`.`sensor`");
      givesWhatOurDriverGives(
          "SELECT `device`, "
              + call
              + " FROM `history`.`sensor` GROUP BY ROLLUP (`device`) ORDER BY 1");
    }
  }

  @Test
  void aJoinThatCalciteWouldAnswerWronglyIsRefused() {
    assertThatThrownBy(
            () ->
                calcite.lines(
                    "SELECT STREAM * FROM \"sensor\" s JOIN (VALUES ('pump')) t (x) ON s.\"device\" = t.x"))
        .hasMessageContaining("A live query cannot run this join");
  }
}
