package dev.tufa.adapter.rule;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.tufa.adapter.function.FunctionTable;
import dev.tufa.adapter.parse.Fragment;
import dev.tufa.adapter.parse.SourceLocation;
import dev.tufa.adapter.parse.SqlText;
import dev.tufa.adapter.relation.StreamRelation;
import dev.tufa.streaming.aggregate.EmptyWindows;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.time.Span;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlNode;
import org.jspecify.annotations.Nullable;

/**
 * Writes a rule's metrics as windowed SQL: first each {@link #evaluate}, then {@link #with}.
 *
 * <p>Three chains of subqueries hold what the metrics need, each thing once. {@code _rows} has the
 * sequential functions of the source's rows. {@code _windows} groups those rows by HOP, for window
 * metrics. {@code _baselines} puts beside each row the aggregates of the window that ended at the
 * start of its step, for mixed metrics.
 */
public final class RuleQuery {
  /** When a metric is evaluated. */
  public enum Track {
    ROW,
    WINDOW,
    MIXED
  }

  /**
   * A metric as SQL: {@code condition}, {@code time} and the keys can be selected {@code from()}.
   *
   * @param parts the condition as its {@link Alternatives}
   * @param values by label, each column and each function of more than one row in the metric
   */
  public record Evaluation(
      Track track,
      Supplier<String> from,
      String time,
      String condition,
      List<String> parts,
      Map<String, String> values) {
    /** The values as a JSON object. */
    public String details() {
      return details(values);
    }

    /** A JSON object of expressions by label. */
    public static String details(Map<String, String> values) {
      return values.entrySet().stream()
          .map(value -> SqlText.string(value.getKey()) + ": " + value.getValue())
          .collect(joining(", ", "JSON_OBJECT(", ")"));
    }
  }

  final RuleSource source;
  final FunctionTable functions;
  final Layers rows;
  final Layers windows;
  final Layers baselines;
  final HopInput hopInput;
  final ExpressionTypes types;

  Seasons seasons = new Seasons(null);

  /** Of the values of every metric so far. */
  final Set<String> labels = new LinkedHashSet<>();

  private final @Nullable Windowing windowing;
  private final long origin;
  private final boolean hasOffset;
  private final boolean waitsForLateRows;
  private final boolean keepsSavedTypes;
  private boolean keepsWholeDivision;
  private boolean baselinesNeedOffset;
  private final @Nullable EmptyWindowNeeds needs;

  /**
   * {@code waitsForLateRows} says whether the stream has a lateness, which puts rows in time order.
   */
  RuleQuery(
      RuleSource source,
      @Nullable Windowing windowing,
      long origin,
      boolean waitsForLateRows,
      ExpressionTypes types,
      boolean keepsSavedTypes) {
    this.source = source;
    this.windowing = windowing;
    this.origin = origin;
    this.functions = types.functions();
    this.types = types;
    this.keepsSavedTypes = keepsSavedTypes;
    this.waitsForLateRows = waitsForLateRows;
    hasOffset = source.relation() instanceof StreamRelation;
    Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    names.addAll(source.relation().schema().names());
    rows = new Layers("_rows", names);
    windows = new Layers("_windows", names);
    baselines = new Layers("_baselines", names);
    hopInput = new HopInput(source);
    needs =
        windowing == null || windowing.ofSessions()
            ? null
            : new EmptyWindowNeeds(functions, windowing);
  }

  /**
   * Has empty windows count for a condition of an alert, before any metric is evaluated.
   *
   * @param durations FOR, IN and SAMPLED EVERY, as far as they were written
   */
  public void countEmptyWindows(Fragment condition, List<Span> durations) {
    if (needs != null
        && new MetricTranslator(this, UnaryOperator.identity()).trackOf(condition.node())
            == Track.WINDOW) {
      needs.add(condition.node(), durations);
    }
  }

  private EmptyWindows empties() {
    return needs == null ? EmptyWindows.NONE : needs.result();
  }

  /** The windows' step, if empty ones are yielded. */
  public Optional<Span> stepOfEmptyWindows() {
    return empties().any() ? Optional.of(requireNonNull(windowing).step()) : Optional.empty();
  }

  /** For an alert, to which a NULL is no answer. */
  public Evaluation evaluateClause(Fragment metric) {
    return evaluate(metric, RuleArithmetic::value, false);
  }

  /** For a clause that also clears its alert. In it an anomaly lasts as long as its incident. */
  public Evaluation evaluateOnlyClause(Fragment metric) {
    return evaluate(metric, RuleArithmetic::value, true);
  }

  /** For a detector, to which a NULL is as good as FALSE. */
  Evaluation evaluate(Fragment metric) {
    return evaluate(metric, RuleArithmetic::filter, false);
  }

  /** Whether a division is not exact, for the sake of a saved state. */
  boolean keepsWholeDivision() {
    return keepsWholeDivision;
  }

  private Evaluation evaluate(
      Fragment metric,
      BiFunction<RuleArithmetic, SqlNode, SqlNode> rewriting,
      boolean holdsIncidents) {
    RuleArithmetic arithmetic = new RuleArithmetic(types, empties().any(), keepsSavedTypes);
    SqlNode expression = rewriting.apply(arithmetic, metric.node());
    keepsWholeDivision |= arithmetic.keepsWholeDivision();
    MetricTranslator translator = new MetricTranslator(this, arithmetic::asWritten);
    if (holdsIncidents) {
      translator.holdIncidents();
    }
    Track track = translator.trackOf(expression);
    if (track == Track.MIXED && windowing != null && windowing.ofSessions()) {
      throw SourceLocation.of(metric.node())
          .error(
              ErrorCode.UNSUPPORTED,
              "Over sessions, a metric cannot have both aggregates and columns outside them. Put each column in an aggregate.");
    }
    MetricTranslator.Term term = translator.translate(expression, track);
    String condition = SqlText.of(term.node());
    List<String> parts = Alternatives.of(term.node()).stream().map(SqlText::of).toList();
    Map<String, String> values = translator.values();
    labels.addAll(values.keySet());
    return switch (track) {
      case ROW ->
          new Evaluation(
              track,
              () -> rows.nameOf(term.level(), sourceName()),
              time(),
              condition,
              parts,
              values);
      case WINDOW ->
          new Evaluation(
              track,
              () -> windows.nameOf(term.level(), ""),
              source.time().type().kind() == DataType.Kind.DATE
                  ? "CAST(window_end AS DATE)"
                  : "window_end",
              condition,
              parts,
              values);
      case MIXED -> {
        baselinesNeedOffset |=
            values.keySet().stream().anyMatch(StreamRelation.OFFSET::equalsIgnoreCase);
        String size = SqlText.name(baselines.define(1, "count(*) " + overSteps(0), "window_rows"));
        UnaryOperator<String> ifAny = sql -> "CASE WHEN " + size + " > 0 THEN " + sql + " END";
        yield new Evaluation(
            track,
            () -> baselines.nameOf(term.level(), ""),
            time(),
            ifAny.apply(condition),
            parts.stream().map(ifAny).toList(),
            values);
      }
    };
  }

  /** A column that was added, and the subquery that has it. */
  public record Added(String column, String from) {}

  /** Adds a window function over a track's evaluations, after all of them have been made. */
  public Added add(Track track, String expression, String label) {
    Layers layers = track == Track.ROW ? rows : track == Track.WINDOW ? windows : baselines;
    int level = layers.depth() + 1;
    return new Added(
        SqlText.name(layers.define(level, expression, label)), layers.nameOf(level, ""));
  }

  /** A whole query: the subqueries, and then {@code body}. */
  public String with(String body) {
    String all = hasOffset ? "*, _offset" : "*";
    String allRows = rows.nameOf(rows.depth(), sourceName());
    List<String> items = new ArrayList<>(rows.definitions(1, sourceName(), all));
    if (windows.depth() > 0) {
      Windowing grid = requireNonNull(windowing);
      String groups =
          "window_end"
              + source.keyNames().stream().map(key -> ", " + SqlText.name(key)).collect(joining());
      if (hopInput.isNeeded()) {
        items.add(hopInput.definition(allRows, rows.columnNames()));
      }
      items.add(
          "%s AS (\n  SELECT %s%s\n  FROM TABLE(%s(TABLE %s, DESCRIPTOR(%s), %s))\n  GROUP BY %s)"
              .formatted(
                  windows.nameOf(1, ""),
                  groups,
                  windows.columns(1),
                  grid.ofSessions() ? "SESSION" : "HOP",
                  hopInput.isNeeded() ? HopInput.NAME : allRows,
                  SqlText.name(hopInput.nameOf(source.time().name())),
                  windowArguments(grid),
                  groups));
      items.addAll(windows.definitions(2, "", "*"));
    }
    boolean addsOffset = rows.depth() == 0 && (baselinesNeedOffset || baselines.depth() > 1);
    items.addAll(baselines.definitions(1, allRows, addsOffset ? all : "*"));
    return items.isEmpty() ? body : "WITH " + String.join(",\n", items) + "\n" + body;
  }

  private String windowArguments(Windowing grid) {
    String step = SqlText.interval(grid.step());
    if (grid.ofSessions()) {
      return source.keyNames().isEmpty()
          ? step
          : "DESCRIPTOR(%s), %s".formatted(SqlText.names(source.keyNames()), step);
    }
    return String.join(", ", step, SqlText.interval(grid.window()), grid.placing(origin))
        + emptyWindowArguments();
  }

  private String emptyWindowArguments() {
    EmptyWindows empties = empties();
    return !empties.any()
        ? ""
        : ", "
            + empties.first()
            + empties.later().stream().map(steps -> ", " + steps).collect(joining());
  }

  private String sourceName() {
    return SqlText.name(source.relation().name());
  }

  String time() {
    return SqlText.name(source.time().name());
  }

  boolean hasWindow() {
    return windowing != null;
  }

  void requireWindow(SqlNode aggregate, String label) {
    if (windowing == null) {
      throw SourceLocation.of(aggregate)
          .error(
              ErrorCode.INVALID_QUERY,
              label
                  + " is an aggregate, which needs a window. Add one, such as WINDOW 1 MINUTE, after the source and its keys.");
    }
  }

  /** The order in which a track's rows are taken, as the items of ORDER BY. It may be empty. */
  public String order(Track track) {
    if (track == Track.WINDOW) {
      return "window_end";
    }
    return !hasOffset ? "" : waitsForLateRows ? time() + ", _offset" : "_offset";
  }

  /** An OVER clause for the rule's keys. The order and the frame may be empty. */
  public String over(String order, String frame) {
    return over(SqlText.names(source.keyNames()), order, frame);
  }

  String over(String keys, String order, String frame) {
    return Stream.of(
            keys.isEmpty() ? "" : "PARTITION BY " + keys,
            order.isEmpty() ? "" : "ORDER BY " + order,
            frame)
        .filter(part -> !part.isEmpty())
        .collect(joining(" ", "OVER (", ")"));
  }

  String stepNumber() {
    Windowing grid = requireNonNull(windowing);
    return "step_number("
        + time()
        + ", "
        + SqlText.interval(grid.step())
        + ", "
        + grid.placing(origin)
        + ")";
  }

  /** Over the window that ended {@code back} steps before the start of the row's step. */
  String overSteps(int back) {
    return over(
        stepNumber(),
        "RANGE BETWEEN "
            + (requireNonNull(windowing).stepsPerWindow() + back)
            + " PRECEDING AND "
            + (1 + back)
            + " PRECEDING");
  }
}
