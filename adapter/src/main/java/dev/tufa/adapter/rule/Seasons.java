package dev.tufa.adapter.rule;

import dev.tufa.adapter.parse.SqlText;
import dev.tufa.adapter.parse.WithClause;
import dev.tufa.streaming.batch.DataType;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.calcite.sql.SqlCharStringLiteral;
import org.apache.calcite.sql.SqlNode;
import org.jspecify.annotations.Nullable;

/** Passes a rule's {@code time_zone} on to its anomaly scores, whose seasons then follow it. */
public final class Seasons {
  static final String OPTION = "time_zone";

  private final @Nullable ZoneId zone;
  private boolean isUsed;

  Seasons(@Nullable ZoneId zone) {
    this.zone = zone;
  }

  static Optional<ZoneId> zoneOf(WithClause options) {
    return options.value(OPTION, "a zone such as 'Asia/Shanghai'", ZoneId::of);
  }

  /** Has a rule's SQL written in its zone. A zone that nothing would follow is refused. */
  public static Function<RuleQuery, String> inZone(
      WithClause options, Function<RuleQuery, String> writer) {
    ZoneId zone = zoneOf(options).orElse(null);
    return query -> {
      query.seasons = new Seasons(zone);
      String sql = writer.apply(query);
      if (zone != null && !query.seasons.isUsed && !query.hasWindow()) {
        throw options.invalid(OPTION, "needs a WINDOW, or an anomaly score that is given the time");
      }
      return sql;
    };
  }

  /** The argument to add to a call, if it has seasons and names no zone of its own. */
  Optional<String> argumentFor(MetricCall call, ExpressionTypes types) {
    List<SqlNode> arguments = call.arguments();
    int time = ScoreCalls.timeArgument(call);
    if (zone == null
        || time < 0
        || arguments.size() <= time
        || types.of(arguments.get(time)).filter(DataType::isTime).isEmpty()
        || namesZone(arguments.get(arguments.size() - 1))) {
      return Optional.empty();
    }
    isUsed = true;
    return Optional.of(SqlText.string(zone.getId()));
  }

  private static boolean namesZone(SqlNode argument) {
    return argument instanceof SqlCharStringLiteral text
        && !text.getValueAs(String.class).matches("(?i)both|up|down");
  }
}
