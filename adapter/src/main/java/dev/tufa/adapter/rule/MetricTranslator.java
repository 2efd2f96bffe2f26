package dev.tufa.adapter.rule;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.tufa.adapter.parse.SourceLocation;
import dev.tufa.adapter.parse.SqlText;
import dev.tufa.adapter.relation.Relation;
import dev.tufa.adapter.relation.StreamRelation;
import dev.tufa.adapter.rule.RuleQuery.Track;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.function.AnomalyReading;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlDynamicParam;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlNumericLiteral;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlWindow;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.util.SqlShuttle;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/** Replaces each function of more than one row in a metric by a column of a {@link RuleQuery}. */
final class MetricTranslator {
  private static final Map<String, SqlOperator> COMPARISONS =
      Map.of(
          "lt",
          SqlStdOperatorTable.LESS_THAN,
          "le",
          SqlStdOperatorTable.LESS_THAN_OR_EQUAL,
          "gt",
          SqlStdOperatorTable.GREATER_THAN,
          "ge",
          SqlStdOperatorTable.GREATER_THAN_OR_EQUAL,
          "eq",
          SqlStdOperatorTable.EQUALS,
          "ne",
          SqlStdOperatorTable.NOT_EQUALS);

  private final RuleQuery query;
  private final UnaryOperator<SqlNode> asWritten;
  private final Map<String, String> values = new LinkedHashMap<>();

  /** Whether we are inside {@code prev} of an aggregate in a mixed metric. */
  private boolean oneWindowBack;

  /** Whether {@code is_anomaly} stays true for as long as its incident lasts. */
  private boolean holdsIncidents;

  /** How many functions of more than one row we are inside. */
  private int depth;

  /** An expression, and the level of its track's chain that has all the columns it needs. */
  record Term(SqlNode node, int level) {}

  /** {@code asWritten} gives the form of a call by which the user knows it. */
  MetricTranslator(RuleQuery query, UnaryOperator<SqlNode> asWritten) {
    this.query = query;
    this.asWritten = asWritten;
  }

  void holdIncidents() {
    holdsIncidents = true;
  }

  Map<String, String> values() {
    return values;
  }

  Track trackOf(SqlNode node) {
    return !hasAggregate(node) ? Track.ROW : hasBareColumn(node) ? Track.MIXED : Track.WINDOW;
  }

  private boolean hasAggregate(SqlNode node) {
    return MetricCall.hasAggregate(node, query.functions);
  }

  private boolean hasBareColumn(SqlNode node) {
    return node instanceof SqlIdentifier name
        ? isColumn(name)
        : !MetricCall.isAggregate(node, query.functions)
            && MetricCall.children(node, query.functions).anyMatch(this::hasBareColumn);
  }

  private boolean isColumn(SqlIdentifier name) {
    return !name.isStar() && !isClock(name) && !isOptions(name);
  }

  /** Hive puts a function's options in double quotes, so they look like a name. */
  private boolean isOptions(SqlIdentifier name) {
    return name.isSimple()
        && name.isComponentQuoted(0)
        && name.getSimple().startsWith("-")
        && query.source.relation().schema().indexOf(name.getSimple()) < 0;
  }

  private static boolean isClock(SqlIdentifier name) {
    return !name.isComponentQuoted(0)
        && name.toString().matches("CURRENT_(DATE|TIME|TIMESTAMP)|LOCALTIME(STAMP)?");
  }

  Term translate(SqlNode node, Track track) {
    return translate(node, track, true);
  }

  /** {@code shown} says whether the values met belong in the details. */
  private Term translate(SqlNode root, Track track, boolean shown) {
    int[] level = {track == Track.ROW ? 0 : 1};
    SqlNode translated =
        root.accept(
            new SqlShuttle() {
              @Override
              public SqlNode visit(SqlIdentifier name) {
                if (!isColumn(name)) {
                  return name.isStar() || isClock(name)
                      ? name
                      : SqlLiteral.createCharString(name.getSimple(), name.getParserPosition());
                }
                SqlIdentifier column = column(name);
                if (shown) {
                  values.putIfAbsent(String.join(".", column.names), SqlText.of(column));
                }
                return column;
              }

              @Override
              public SqlNode visit(SqlDynamicParam parameter) {
                throw SourceLocation.of(parameter)
                    .error(
                        ErrorCode.INVALID_QUERY,
                        "A metric cannot have a parameter. Write its value.");
              }

              @Override
              public @Nullable SqlNode visit(SqlCall call) {
                MetricCall function = MetricCall.of(call, query.functions).orElse(null);
                if (function == null) {
                  return scalar(call, this, () -> (SqlCall) requireNonNull(super.visit(call)));
                }
                boolean held = holdsIncidents && depth == 0;
                depth++;
                Term term =
                    function.kind() == MetricCall.Kind.AGGREGATE
                        ? aggregate(call, function, track)
                        : sequential(
                            call, held ? ScoreCalls.held(function) : function, track, shown);
                if (shown && !oneWindowBack && ScoreCalls.scoresArray(function, query.types)) {
                  showCauses(call, function, track);
                }
                depth--;
                level[0] = Math.max(level[0], term.level);
                if (shown && !oneWindowBack) {
                  values.putIfAbsent(label(call), SqlText.of(term.node));
                }
                return term.node;
              }
            });
    return new Term(requireNonNull(translated), level[0]);
  }

  /** The shares come from the model that the call reads already. */
  private void showCauses(SqlCall written, MetricCall call, Track track) {
    Term shares =
        sequential(written, ScoreCalls.as(AnomalyReading.ANOMALY_CAUSES, call), track, false);
    String causes = ScoreCalls.leadingCauses(call, SqlText.of(shares.node), this::nameOf);
    String label = ScoreCalls.CAUSES;
    for (int n = 2; isTaken(label, causes); n++) {
      label = ScoreCalls.CAUSES + " " + n;
    }
    values.put(label, causes);
  }

  private boolean isTaken(String label, String value) {
    return !values.getOrDefault(label, value).equals(value)
        || query.source.relation().schema().indexOf(label) >= 0;
  }

  /** An expression as {@code details} names it. */
  private String nameOf(SqlNode node) {
    return asWritten.apply(node) instanceof SqlIdentifier name && isColumn(name)
        ? String.join(".", column(name).names)
        : label(node);
  }

  private static SqlNode scalar(
      SqlCall call, SqlShuttle shuttle, Supplier<SqlCall> withTranslatedOperands) {
    if (call.isA(SqlKind.QUERY)) {
      throw SourceLocation.of(call)
          .error(
              ErrorCode.UNSUPPORTED,
              "A metric cannot hold a subquery. Join the stream to a table in a view, and put the rule on that view.");
    }
    if (call.getKind() == SqlKind.FILTER) {
      throw SourceLocation.of(call)
          .error(
              ErrorCode.UNSUPPORTED,
              "A metric cannot use FILTER. Write sum(condition), or a CASE inside the aggregate.");
    }
    if (call.getKind() == SqlKind.WITHIN_GROUP) {
      throw SourceLocation.of(call)
          .error(
              ErrorCode.UNSUPPORTED,
              "A metric cannot use WITHIN GROUP. Write percentile(x, 90), or percentile(x, 90, 'discrete').");
    }
    if (call.getKind() == SqlKind.DOT) {
      return SqlStdOperatorTable.DOT.createCall(
          call.getParserPosition(), call.operand(0).accept(shuttle), call.operand(1));
    }
    return asComparison(withTranslatedOperands.get());
  }

  /** {@code gt(a, b)} and its like as {@code a > b}; any other call as it is. */
  static SqlCall asComparison(SqlCall call) {
    SqlOperator comparison = COMPARISONS.get(call.getOperator().getName().toLowerCase(Locale.ROOT));
    return comparison != null && call.operandCount() == 2
        ? comparison.createCall(call.getParserPosition(), call.getOperandList())
        : call;
  }

  private SqlIdentifier column(SqlIdentifier name) {
    Relation source = query.source.relation();
    List<String> names =
        new ArrayList<>(
            name.names.size() > 1 && name.names.get(0).equalsIgnoreCase(source.name())
                ? Util.skip(name.names)
                : name.names);
    if (!(source instanceof StreamRelation
        && names.get(0).equalsIgnoreCase(StreamRelation.OFFSET))) {
      names.set(0, RuleSource.column(source, names.get(0), SourceLocation.of(name)).name());
    }
    return new SqlIdentifier(names, name.getParserPosition());
  }

  private Term aggregate(SqlCall written, MetricCall call, Track track) {
    query.requireWindow(written, label(written));
    if (call.arguments().stream().anyMatch(this::hasAggregate)) {
      throw SourceLocation.of(written)
          .error(
              ErrorCode.INVALID_QUERY,
              "An aggregate cannot hold another. Put a second detector on this one's output, or on a view.");
    }
    String function =
        call.text(
            call.arguments().stream()
                .map(argument -> translate(argument, Track.ROW, false).node)
                .map(node -> SqlText.of(track == Track.WINDOW ? query.hopInput.read(node) : node))
                .toList());
    if (track == Track.WINDOW) {
      return define(query.windows, 1, function, label(written));
    }
    if (!oneWindowBack) {
      return define(query.baselines, 1, function + " " + query.overSteps(0), label(written));
    }
    // If the window one step back is empty, the last one that was not holds just the step before
    // the gap.
    String rank =
        SqlText.name(
            query.baselines.define(
                1, "dense_rank() " + query.over(query.stepNumber(), ""), "step_rank"));
    String beforeGap = query.over(rank, "RANGE BETWEEN 2 PRECEDING AND 2 PRECEDING");
    return define(
        query.baselines,
        2,
        "CASE WHEN count(*) %2$s > 0 THEN %1$s %2$s WHEN %3$s > 2 THEN %1$s %4$s END"
            .formatted(function, query.overSteps(1), rank, beforeGap),
        "prev " + label(written));
  }

  private Term sequential(SqlCall written, MetricCall call, Track track, boolean shown) {
    if (track == Track.MIXED && trackOf(written) == Track.WINDOW) {
      return previousWindow(written, call);
    }
    // What needs no aggregate is computed before the baselines, so that it sees late rows too.
    Track own = track == Track.MIXED && !hasAggregate(written) ? Track.ROW : track;
    List<Term> arguments =
        call.arguments().stream().map(argument -> translate(argument, own, shown)).toList();
    List<String> texts =
        new ArrayList<>(arguments.stream().map(argument -> SqlText.of(argument.node)).toList());
    query.seasons.argumentFor(call, query.types).ifPresent(texts::add);
    String order = query.order(own);
    String expression;
    if (call.kind() == MetricCall.Kind.MOVING) {
      long length = length(written, call);
      expression =
          "CASE WHEN row_number() %s >= %d THEN %s %s END"
              .formatted(
                  query.over(order, ""),
                  length,
                  call.text(texts.subList(0, 1)),
                  query.over(order, "ROWS " + (length - 1) + " PRECEDING"));
    } else if (call.window() != null) {
      expression = call.text(texts) + " " + writtenWindow(call.window(), own);
    } else {
      boolean framed = query.functions.aggregate(call.function()).orElseThrow().allowsFraming();
      expression =
          call.text(texts) + " " + query.over(order, framed ? "ROWS UNBOUNDED PRECEDING" : "");
    }
    int level = 1 + arguments.stream().mapToInt(Term::level).max().orElse(own == Track.ROW ? 0 : 1);
    Term term =
        define(
            own == Track.ROW ? query.rows : own == Track.WINDOW ? query.windows : query.baselines,
            level,
            expression,
            label(written));
    return own == track ? term : new Term(term.node, 1);
  }

  private Term previousWindow(SqlCall written, MetricCall call) {
    if (oneWindowBack || !call.function().equals("lag") || call.arguments().size() != 1) {
      throw SourceLocation.of(written)
          .error(
              ErrorCode.UNSUPPORTED,
              "In a metric that also has columns outside aggregates, only prev can be applied to an aggregate, and only once. Split the metric in two.");
    }
    oneWindowBack = true;
    Term term = translate(call.arguments().get(0), Track.MIXED, false);
    oneWindowBack = false;
    return term;
  }

  private static long length(SqlCall written, MetricCall call) {
    if (call.arguments().size() != 2
        || !(call.arguments().get(1) instanceof SqlNumericLiteral length)
        || !length.isInteger()
        || length.getValueAs(BigDecimal.class).signum() <= 0
        || length.getValueAs(BigDecimal.class).precision() > 9) {
      throw SourceLocation.of(written)
          .error(
              ErrorCode.INVALID_PARAMETER,
              written.getOperator().getName()
                  + " takes a value and a number of rows, such as "
                  + written.getOperator().getName()
                  + "(x, 10).");
    }
    return length.longValue(true);
  }

  /** An OVER clause as the user wrote it, with the rule's keys and order where it has none. */
  private String writtenWindow(SqlWindow window, Track track) {
    boolean byTime = window.getLowerBound() != null && !window.isRows() && track != Track.WINDOW;
    SqlWindow frame =
        SqlWindow.create(
            null,
            null,
            SqlNodeList.EMPTY,
            SqlNodeList.EMPTY,
            SqlLiteral.createBoolean(window.isRows(), SqlParserPos.ZERO),
            window.getLowerBound(),
            window.getUpperBound(),
            null,
            window.getExclude(),
            SqlParserPos.ZERO);
    return query.over(
        window.getPartitionList().isEmpty()
            ? SqlText.names(query.source.keyNames())
            : SqlText.of(window.getPartitionList()),
        !window.getOrderList().isEmpty()
            ? SqlText.of(window.getOrderList())
            : byTime ? query.time() : query.order(track),
        window.getLowerBound() == null
            ? "ROWS UNBOUNDED PRECEDING"
            : SqlText.of(frame).replaceAll("^\\(|\\)$", ""));
  }

  private static Term define(Layers layers, int level, String expression, String label) {
    return new Term(
        new SqlIdentifier(layers.define(level, expression, label), SqlParserPos.ZERO), level);
  }

  /** A call as users write it. */
  private String label(SqlNode rewritten) {
    SqlNode node = asWritten.apply(rewritten);
    MetricCall call = MetricCall.of(node, query.functions).orElse(null);
    if (call == null) {
      // The grammar has filled in prev's offset.
      return SqlText.of(node).replaceAll("\\bPREV\\((\\w+), 1\\)", "prev($1)");
    }
    if (call.window() != null) {
      return label(((SqlCall) node).operand(0)) + " OVER " + SqlText.of(call.window());
    }
    if (node.isA(MetricCall.NULL_TREATMENTS)) {
      return label(((SqlCall) node).operand(0)) + " " + ((SqlCall) node).getOperator().getName();
    }
    return ((SqlCall) node).getOperator().getName().toLowerCase(Locale.ROOT)
        + "("
        + (call.distinct() ? "DISTINCT " : "")
        + call.arguments().stream().map(this::label).collect(joining(", "))
        + ")";
  }
}
