package dev.tufa.adapter.alert;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Maps;
import dev.tufa.adapter.parse.SqlText;
import dev.tufa.adapter.rule.RuleQuery;
import dev.tufa.adapter.rule.RuleQuery.Evaluation;
import dev.tufa.adapter.rule.RuleQuery.Track;
import dev.tufa.adapter.rule.RuleSource;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.time.Span;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes an alert as SQL. */
record AlertSql(RuleSource source, String severity) {
  String ofSilence(Span limit) {
    String table = SqlText.name(source.relation().name());
    // SILENCES has a last_seen of its own.
    boolean renames = source.time().name().equalsIgnoreCase("last_seen");
    String time = renames ? "_time" : time();
    String with =
        renames
            ? "WITH _seen AS (SELECT %s%s AS _time FROM %s)\n".formatted(keys(), time(), table)
            : "";
    String sql =
        """
        SELECT %s, %sstate, %s, %s AS severity,
            JSON_OBJECT('last_seen': last_seen) AS details
          FROM TABLE(SILENCES(TABLE %s, DESCRIPTOR(%s), %s%s))""";
    return with
        + sql.formatted(
            inSourceType(time, time()),
            keys(),
            inSourceType("since", "since"),
            SqlText.string(severity),
            renames ? "_seen" : table,
            time,
            SqlText.interval(limit),
            source.keys().isEmpty()
                ? ""
                : ", DESCRIPTOR(" + SqlText.names(source.keyNames()) + ")");
  }

  private String inSourceType(String column, String alias) {
    String value =
        source.time().type().kind() == DataType.Kind.DATE ? "CAST(" + column + " AS DATE)" : column;
    return value.equals(alias) ? value : value + " AS " + alias;
  }

  String ofConditions(RuleQuery query, Condition raise, @Nullable Condition clear) {
    Stream.of(raise, clear)
        .filter(Objects::nonNull)
        .forEach(each -> query.countEmptyWindows(each.metric(), each.durations()));
    Evaluation raising =
        clear == null
            ? query.evaluateOnlyClause(raise.metric())
            : query.evaluateClause(raise.metric());
    if (clear == null) {
      return onOneTrack(query, raising, raise.arguments(raising.parts()), raising.details());
    }
    Evaluation clearing = query.evaluateClause(clear.metric());
    if ((raising.track() == Track.WINDOW) != (clearing.track() == Track.WINDOW)) {
      return onTwoTracks(query, raise, raising, clear, clearing);
    }
    return onOneTrack(
        query,
        clearing.track() == Track.MIXED ? clearing : raising,
        raise.arguments(raising.parts()) + ", " + clear.arguments(clearing.parts()),
        Evaluation.details(merge(raising.values(), clearing.values())));
  }

  private static Map<String, String> merge(Map<String, String> first, Map<String, String> second) {
    Map<String, String> all = new LinkedHashMap<>(first);
    all.putAll(second);
    return all;
  }

  private String onOneTrack(RuleQuery query, Evaluation on, String arguments, String details) {
    Span step = query.stepOfEmptyWindows().orElse(null);
    // A backlog brings windows again that the wall clock closed empty, so their ends may go back.
    String order = step == null ? query.order(on.track()) : "";
    String spacing =
        step == null || step.unit() == Span.Unit.MONTHS ? "" : SqlText.interval(step) + ", ";
    RuleQuery.Added state =
        query.add(
            on.track(), stateCall(query, on.time(), spacing + arguments, order), "alert_state");
    return query.with(transitions(query, on.time(), state.column(), order, details, state.from()));
  }

  /**
   * One clause is evaluated as windows close, and the other on rows. Each is NULL at the other's
   * evaluations, which changes nothing.
   */
  private String onTwoTracks(
      RuleQuery query, Condition raise, Evaluation raising, Condition clear, Evaluation clearing) {
    if (raise.addsUpBreaches() || clear.addsUpBreaches()) {
      throw clear
          .metric()
          .position()
          .error(
              ErrorCode.UNSUPPORTED,
              "With FOR ... IN, both conditions must be on windows, or both on rows. Put every column in an aggregate, or use a plain FOR.");
    }
    Map<String, String> values = new LinkedHashMap<>();
    merge(raising.values(), clearing.values())
        .keySet()
        .forEach(label -> values.put(label, "_value" + (values.size() + 1)));
    List<String> raiseNames = namesOf(raising, "_raise");
    List<String> clearNames = namesOf(clearing, "_clear");
    String raises =
        arm(raising, items(raising.parts(), raiseNames), items(List.of(), clearNames), values);
    String clears =
        arm(clearing, items(List.of(), raiseNames), items(clearing.parts(), clearNames), values);
    String arms =
        raising.track() == Track.WINDOW
            ? raises + "\n    UNION ALL\n" + clears
            : clears + "\n    UNION ALL\n" + raises;
    String call =
        stateCall(
            query,
            time(),
            raise.arguments(raiseNames) + ", " + clear.arguments(clearNames),
            time());
    String from = "(\n  SELECT *, %s AS _state\n  FROM (\n%s))".formatted(call, arms);
    String details =
        "CASE _state WHEN 'RAISED' THEN %s ELSE %s END"
            .formatted(detailsOf(raising, values), detailsOf(clearing, values));
    return query.with(transitions(query, time(), "_state", time(), details, from));
  }

  private static List<String> namesOf(Evaluation condition, String first) {
    return IntStream.rangeClosed(1, condition.parts().size())
        .mapToObj(part -> part == 1 ? first : first + part)
        .toList();
  }

  /** With no {@code parts}, each is NULL. */
  private static String items(List<String> parts, List<String> names) {
    return IntStream.range(0, names.size())
        .mapToObj(i -> (parts.isEmpty() ? "NULL" : parts.get(i)) + " AS " + names.get(i))
        .collect(joining(", "));
  }

  private String arm(Evaluation on, String raise, String clear, Map<String, String> values) {
    String columns =
        values.entrySet().stream()
            .map(v -> ", " + on.values().getOrDefault(v.getKey(), "NULL") + " AS " + v.getValue())
            .collect(joining());
    return "    SELECT %s AS %s, %s%s, %s%s FROM %s"
        .formatted(on.time(), time(), keys(), raise, clear, columns, on.from().get());
  }

  private static String detailsOf(Evaluation evaluation, Map<String, String> columns) {
    return Evaluation.details(Maps.filterKeys(columns, evaluation.values()::containsKey));
  }

  private static String stateCall(RuleQuery query, String time, String arguments, String order) {
    return "alert_state(%s, %s) %s".formatted(time, arguments, query.over(order, ""));
  }

  /** A key's transitions alternate, so the one before a clear is its raise. */
  private String transitions(
      RuleQuery query, String time, String state, String order, String details, String from) {
    String sql =
        """
        SELECT %1$s, %2$s%3$s AS state,
            CASE %3$s WHEN 'RAISED' THEN %4$s ELSE lag(%4$s) %5$s END AS since,
            %6$s AS severity, %7$s AS details
          FROM %8$s
          WHERE %3$s IS NOT NULL""";
    // A backlog that fills the windows whose emptiness raised an incident does not clear it
    // earlier.
    String stamp =
        query.stepOfEmptyWindows().isEmpty()
            ? time
            : "CASE WHEN %1$s = 'CLEARED' AND %2$s > %3$s THEN %2$s ELSE %3$s END"
                .formatted(state, "lag(" + time + ") " + query.over(order, ""), time);
    return sql.formatted(
        stamp.equals(time()) ? stamp : stamp + " AS " + time(),
        keys(),
        state,
        time,
        query.over(order, ""),
        SqlText.string(severity),
        details,
        from);
  }

  private String time() {
    return SqlText.name(source.time().name());
  }

  /** Each followed by a comma. */
  private String keys() {
    return source.keyNames().stream().map(key -> SqlText.name(key) + ", ").collect(joining());
  }
}
