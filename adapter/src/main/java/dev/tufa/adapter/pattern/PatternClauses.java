package dev.tufa.adapter.pattern;

import static java.util.Objects.requireNonNull;

import dev.tufa.adapter.catalog.Creation;
import dev.tufa.adapter.parse.Fragment;
import dev.tufa.adapter.parse.SourceLocation;
import dev.tufa.adapter.parse.SqlReader;
import dev.tufa.adapter.parse.WithClause;
import dev.tufa.adapter.relation.Relation;
import dev.tufa.adapter.rule.RowExpression;
import dev.tufa.adapter.rule.RuleSource;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Values;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.streaming.pattern.DailyPeriod;
import dev.tufa.streaming.pattern.PatternExpression;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.sql.SqlNumericLiteral;
import org.jspecify.annotations.Nullable;

/** What CREATE PATTERN says after the pattern's name. */
final class PatternClauses {
  /** An entry of DEFINE. */
  record Define(String name, Fragment condition) {}

  /** The TRANSITIONS clause. */
  record Transitions(
      String table, SourceLocation position, Column area, @Nullable Fragment context) {}

  final RuleSource source;
  final PatternExpression expression;
  final long withinMillis;
  final List<Define> defines = new ArrayList<>();
  final DailyPeriod period;
  final @Nullable Fragment probability;
  final @Nullable Column id;
  final @Nullable Transitions transitions;
  final double leastProbability;
  final WithClause options;

  PatternClauses(Creation creation) {
    SqlReader reader = creation.reader();
    source = RuleSource.read(creation);
    reader.expect("MATCH");
    if (!(new MatchReader(reader).expression() instanceof PatternExpression.Within whole)) {
      throw reader.expected(
          "WITHIN and the longest time that a match may take, such as WITHIN 5 MINUTES");
    }
    expression = whole.part();
    withinMillis = whole.span();
    if (reader.accept("DEFINE")) {
      do {
        readDefine(reader);
      } while (reader.accept(","));
    }
    boolean during = reader.isAt("DURING");
    period = during ? readPeriod(reader) : DailyPeriod.ALL_DAY;
    probability = reader.accept("PROBABILITY") ? reader.expression() : null;
    id = reader.accept("IDENTIFIED", "BY") ? readColumn(reader, source.relation()) : null;
    transitions = reader.isAt("TRANSITIONS") ? readTransitions(reader) : null;
    SourceLocation least = reader.position();
    leastProbability = reader.accept("AT", "LEAST") ? readProbability(reader) : 0;
    reader.refuseIf(
        leastProbability > 0 && probability == null && transitions == null,
        () ->
            least.error(
                ErrorCode.INVALID_QUERY,
                "AT LEAST needs PROBABILITY or TRANSITIONS. Without them every match is certain."));
    options = reader.options();
    reader.refuseIf(
        !during && options.text("time_zone").isPresent(),
        () -> options.invalid("time_zone", "is for DURING. In a condition, write AT TIME ZONE"));
    reader.end();
  }

  private void readDefine(SqlReader reader) {
    SourceLocation position = reader.position();
    String name = reader.name();
    if (defines.stream().anyMatch(define -> define.name.equalsIgnoreCase(name))) {
      throw position.error(ErrorCode.INVALID_QUERY, "The step '" + name + "' is defined twice.");
    }
    reader.expect("AS");
    defines.add(new Define(name, reader.expression()));
  }

  private DailyPeriod readPeriod(SqlReader reader) {
    if (source.time().type().kind() == DataType.Kind.DATE) {
      throw reader
          .position()
          .error(
              ErrorCode.INVALID_QUERY,
              "DURING needs times of day, but " + source.time().name() + " is a DATE.");
    }
    reader.expect("DURING");
    long from = readTimeOfDay(reader);
    reader.expect("AND");
    return new DailyPeriod(from, readTimeOfDay(reader));
  }

  private static long readTimeOfDay(SqlReader reader) {
    reader.expect("TIME");
    SourceLocation position = reader.position();
    String text = reader.string();
    try {
      return text.matches("24:00(:00)?")
          ? 0
          : (Long) requireNonNull(Values.store(DataType.of(DataType.Kind.TIME), text));
    } catch (TufaException e) {
      throw position.error(
          ErrorCode.INVALID_VALUE, "'" + text + "' is not a time of day such as '07:30:00'.");
    }
  }

  static Column readColumn(SqlReader reader, Relation relation) {
    SourceLocation position = reader.position();
    return RuleSource.column(relation, reader.name(), position);
  }

  private Transitions readTransitions(SqlReader reader) {
    if (id == null) {
      throw reader
          .position()
          .error(
              ErrorCode.INVALID_QUERY,
              "TRANSITIONS relates the readings of one thing. Name its column first, with IDENTIFIED BY.");
    }
    reader.expect("TRANSITIONS");
    SourceLocation position = reader.position();
    String table = reader.objectName();
    reader.expect("ON");
    Column area = readColumn(reader, source.relation());
    return new Transitions(
        table, position, area, reader.accept("CONTEXT") ? reader.expression() : null);
  }

  private static double readProbability(SqlReader reader) {
    SourceLocation position = reader.position();
    BigDecimal least = reader.number();
    requireProbability(least, "AT LEAST", position);
    return least.doubleValue();
  }

  static void checkProbability(Creation creation, Relation source, Fragment expression) {
    SourceLocation position = expression.position();
    if (expression.node() instanceof SqlNumericLiteral number) {
      requireProbability(number.getValueAs(BigDecimal.class), "PROBABILITY", position);
    }
    if (!RowExpression.typeOf(creation, source, "PROBABILITY", expression).isNumeric()) {
      throw position.error(
          ErrorCode.INVALID_QUERY,
          "PROBABILITY takes a number between 0 and 1, but "
              + expression.text()
              + " is not a number.");
    }
  }

  private static void requireProbability(
      BigDecimal number, String clause, SourceLocation position) {
    if (number.signum() < 0 || number.compareTo(BigDecimal.ONE) > 0) {
      throw position.error(
          ErrorCode.INVALID_PARAMETER,
          "%s takes a probability between 0 and 1, but is given %s.".formatted(clause, number));
    }
  }
}
