package dev.tufa.adapter.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tufa.testing.Sql;
import java.math.BigDecimal;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntPredicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Text that meets a number gives what exact arithmetic does. */
class TextBesideNumbersTest {
  private static final List<String> TEXTS =
      List.of(
          "29.6",
          "30",
          "30.0",
          " 30.4 ",
          "3e1",
          "-30.5",
          "0.4",
          "1e-40",
          "-1e-40",
          "1e300",
          "-1e300",
          "30.00000000000000000000001",
          "29.99999999999999999999999",
          "30.25",
          "30.251",
          "9007199254740993");

  @ParameterizedTest
  @ValueSource(
      strings = {"30::TINYINT", "30", "0", "9007199254740992", "30.25", "(-30.5)::DECIMAL(10, 4)"})
  void everyFormOfComparisonIsExact(String number) throws SQLException {
    Map<String, IntPredicate> forms = new TreeMap<>();
    forms.put("t > n", sign -> sign > 0);
    forms.put("n >= t", sign -> sign <= 0);
    forms.put("t = n", sign -> sign == 0);
    forms.put("t <> " + number, sign -> sign != 0);
    forms.put("t IS DISTINCT FROM n", sign -> sign != 0);
    forms.put("t BETWEEN n AND n", sign -> sign == 0);
    forms.put("t BETWEEN -31 AND n AND t BETWEEN n AND n", sign -> sign == 0);
    forms.put("n BETWEEN t AND t", sign -> sign == 0);
    forms.put("t IN (n, 77)", sign -> sign == 0);
    forms.put("n NOT IN (t, '77')", sign -> sign != 0);
    forms.put("t IN (SELECT " + number + ")", sign -> sign == 0);
    forms.put("t > ALL (SELECT " + number + ")", sign -> sign > 0);
    forms.put("t < ANY (n, n)", sign -> sign < 0);
    forms.put("(t, 1) = (n, 1)", sign -> sign == 0);
    forms.put("CASE t WHEN n THEN true ELSE false END", sign -> sign == 0);
    forms.put("nullif(t, n) IS NULL", sign -> sign == 0);
    try (Sql sql = Sql.inMemory()) {
      sql.run(
          "CREATE STREAM s (t VARCHAR)",
          "CREATE VIEW v AS SELECT _offset AS i, t, " + number + " AS n FROM s");
      sql.insert("s", TEXTS.stream().map(List::of).toList());
      BigDecimal exact = new BigDecimal(sql.text("SELECT " + number));
      for (Map.Entry<String, IntPredicate> form : forms.entrySet()) {
        assertThat(sql.lines("SELECT t FROM v WHERE " + form.getKey() + " ORDER BY i"))
            .as(form.getKey())
            .isEqualTo(
                TEXTS.stream()
                    .filter(
                        text -> form.getValue().test(new BigDecimal(text.strip()).compareTo(exact)))
                    .toList());
      }
    }
  }

  @Test
  void aParameterIsNotRoundedToBeCompared() throws SQLException {
    try (Sql sql = Sql.inMemory()) {
      sql.run("CREATE TABLE t (n INT)");
      for (String text : List.of("SELECT * FROM t WHERE n > ?", "DELETE FROM t WHERE n > ?")) {
        try (PreparedStatement statement = sql.connection().prepareStatement(text)) {
          statement.setString(1, "30.0");
          assertThatThrownBy(() -> statement.setString(1, "29.6")).hasMessageContaining("rounded");
          assertThatThrownBy(() -> statement.setDouble(1, 29.6)).hasMessageContaining("rounded");
        }
      }
    }
  }
}
