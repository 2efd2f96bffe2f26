package dev.tufa.adapter.pattern;

import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Longs;
import dev.tufa.adapter.analysis.Analyzer;
import dev.tufa.adapter.analysis.Scope;
import dev.tufa.adapter.analysis.SingleTable;
import dev.tufa.adapter.expression.Bindings;
import dev.tufa.adapter.expression.Expression;
import dev.tufa.adapter.function.FunctionTable;
import dev.tufa.adapter.parse.SourceLocation;
import dev.tufa.adapter.parse.SqlReader;
import dev.tufa.adapter.parse.SqlText;
import dev.tufa.adapter.plan.Planner;
import dev.tufa.adapter.relation.Feed;
import dev.tufa.adapter.relation.Relation;
import dev.tufa.adapter.relation.RowsRelation;
import dev.tufa.adapter.rule.RuleArithmetic;
import dev.tufa.adapter.rule.RuleSource;
import dev.tufa.adapter.session.FileAccess;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.batch.Values;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.streaming.pattern.Condition;
import dev.tufa.streaming.pattern.StepDefinition;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlCharStringLiteral;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlNumericLiteral;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.util.SqlShuttle;
import org.jspecify.annotations.Nullable;

/**
 * Splits a step's condition at its ANDs into the area that the mapping table looks up, what depends
 * on the row alone, and what refers to earlier steps; and compiles the last two.
 */
final class StepCompiler {
  private static final String ROW = "row";

  private final Relation source;
  private final FunctionTable functions;
  private final List<String> stepNames;
  private final boolean mapsAreas;
  private final Map<List<Object>, Condition> compiled;

  /** {@code compiled} remembers conditions from one pattern to the next. */
  StepCompiler(
      PatternClauses clauses,
      FunctionTable functions,
      boolean mapsAreas,
      Map<List<Object>, Condition> compiled) {
    this.compiled = compiled;
    this.source = clauses.source.relation();
    this.functions = functions;
    this.mapsAreas = mapsAreas;
    stepNames = clauses.defines.stream().map(PatternClauses.Define::name).toList();
  }

  StepDefinition compile(PatternClauses.Define define) {
    StepDefinition.Area area = null;
    List<SqlNode> filters = new ArrayList<>();
    List<StepDefinition.Guard> guards = new ArrayList<>();
    for (SqlNode written : split(define.condition().node(), SqlKind.AND).toList()) {
      Resolver resolver = new Resolver(define.name());
      SqlNode part = requireNonNull(written.accept(resolver));
      if (resolver.inputs.values().stream().anyMatch(input -> input.step() != null)) {
        guards.add(guard(part, resolver.inputs));
      } else if (area == null && mapsAreas && areaOf(part) != null) {
        area = areaOf(part);
      } else {
        filters.add(part);
      }
    }
    Condition filter =
        filters.stream()
            .reduce((a, b) -> SqlStdOperatorTable.AND.createCall(a.getParserPosition(), a, b))
            .map(all -> condition(all, source.schema(), SqlText.of(all)))
            .orElse(null);
    return new StepDefinition(define.name(), area, filter, guards);
  }

  private static Stream<SqlNode> split(SqlNode node, SqlKind joint) {
    return node.getKind() == joint
        ? ((SqlCall) node).getOperandList().stream().flatMap(operand -> split(operand, joint))
        : Stream.of(node);
  }

  /** Gives each column one spelling: {@code speed} for the row's own, and one name "b.speed". */
  private final class Resolver extends SqlShuttle {
    final Map<String, StepDefinition.Input> inputs = new LinkedHashMap<>();

    private final String ownStep;

    Resolver(String ownStep) {
      this.ownStep = ownStep;
    }

    @Override
    public @Nullable SqlNode visit(SqlCall call) {
      if (call.isA(SqlKind.QUERY) || call.getKind() == SqlKind.OVER) {
        throw notOfOneRow(call);
      }
      return super.visit(call);
    }

    @Override
    public SqlNode visit(SqlIdentifier name) {
      String first = name.names.get(0);
      String step =
          name.isSimple()
              ? null
              : stepNames.stream().filter(first::equalsIgnoreCase).findFirst().orElse(null);
      boolean qualified =
          step != null || (!name.isSimple() && first.equalsIgnoreCase(source.name()));
      int column = source.schema().indexOf(qualified ? name.names.get(1) : first);
      if (column < 0 && name.isSimple()) {
        return name; // The validator knows whether it is a function or a unit of time.
      }
      if (column < 0 && !qualified) {
        throw SourceLocation.of(name)
            .error(
                ErrorCode.INVALID_QUERY,
                "There is no step named '%s'. The steps are: %s."
                    .formatted(first, String.join(", ", stepNames)));
      }
      String spelt =
          RuleSource.column(source, qualified ? name.names.get(1) : first, SourceLocation.of(name))
              .name();
      String earlier = ownStep.equals(step) ? null : step;
      String label = earlier == null ? spelt : earlier + "." + spelt;
      inputs.put(label, new StepDefinition.Input(earlier, column));
      List<String> fields = name.names.subList(qualified ? 2 : 1, name.names.size());
      return new SqlIdentifier(
          fields.isEmpty()
              ? List.of(label)
              : Stream.concat(Stream.of(ROW, label), fields.stream()).toList(),
          name.getParserPosition());
    }
  }

  private StepDefinition.Guard guard(SqlNode test, Map<String, StepDefinition.Input> inputs) {
    List<Column> columns = new ArrayList<>();
    String text = SqlText.of(test);
    for (Map.Entry<String, StepDefinition.Input> input : inputs.entrySet()) {
      columns.add(new Column(input.getKey(), source.schema().type(input.getValue().column())));
      text = text.replace(SqlText.name(input.getKey()), input.getKey());
    }
    return new StepDefinition.Guard(
        List.copyOf(inputs.values()), condition(test, new Schema(columns), text));
  }

  /** The area that {@code column = literal}, IN, or an OR of those names; else null. */
  private StepDefinition.@Nullable Area areaOf(SqlNode test) {
    Set<Integer> columns = new HashSet<>();
    Set<Object> values = new TreeSet<>(Values::compare);
    for (SqlNode choice : split(test, SqlKind.OR).toList()) {
      if (!choice.isA(EnumSet.of(SqlKind.EQUALS, SqlKind.IN))) {
        return null;
      }
      List<SqlNode> sides = ((SqlCall) choice).getOperandList();
      int side = sides.get(0) instanceof SqlIdentifier ? 0 : 1;
      if (!(sides.get(side) instanceof SqlIdentifier name) || !name.isSimple()) {
        return null;
      }
      int column = source.schema().indexOf(name.getSimple());
      columns.add(column);
      SqlNode other = sides.get(1 - side);
      for (SqlNode literal : other instanceof SqlNodeList list ? list.getList() : List.of(other)) {
        Object value = column < 0 ? null : storedForm(literal, source.schema().type(column));
        if (value == null || columns.size() > 1) {
          return null;
        }
        values.add(value);
      }
    }
    return new StepDefinition.Area(columns.iterator().next(), List.copyOf(values));
  }

  /** Null unless comparing stored forms is exactly what SQL's equality does. */
  private static @Nullable Object storedForm(@Nullable SqlNode literal, DataType type) {
    if (literal instanceof SqlCharStringLiteral text && type.kind() == DataType.Kind.VARCHAR) {
      return text.getValueAs(String.class);
    }
    return literal instanceof SqlNumericLiteral number && type.isInteger()
        ? Longs.tryParse(number.getValueAs(BigDecimal.class).toString())
        : null;
  }

  private Condition condition(SqlNode test, Schema columns, String text) {
    return compiled.computeIfAbsent(
        List.of(SqlText.of(test), columns), key -> analyze(test, columns, text));
  }

  private Condition analyze(SqlNode test, Schema columns, String text) {
    SqlParserPos position = test.getParserPosition();
    SqlSelect select =
        (SqlSelect) new SqlReader("SELECT TRUE, 0 FROM \"" + ROW + "\"").query().node();
    select
        .getSelectList()
        .set(
            0,
            SqlStdOperatorTable.AS.createCall(
                position,
                new RuleArithmetic(scopeOf(columns), ROW).filter(test),
                new SqlIdentifier("fits", position)));
    RelNode rel = new Analyzer(scopeOf(columns), FileAccess.NONE).analyze(select).rel();
    if (!(rel instanceof Project project)
        || !(project.getInput() instanceof TableScan)
        || project.containsOver()) {
      throw notOfOneRow(test);
    }
    RexNode outcome = project.getProjects().get(0);
    if (outcome.getType().getSqlTypeName() != SqlTypeName.BOOLEAN) {
      throw SourceLocation.of(test)
          .error(
              ErrorCode.INVALID_QUERY,
              "A step is a condition, such as speed > 50, but " + text + " is not.");
    }
    Planner.refuseUnrepeatable(rel);
    Expression code = Expression.condition(rel.getCluster().getRexBuilder(), outcome);
    return new Condition(text, () -> code.bind(Bindings.NONE)::select);
  }

  private static TufaException notOfOneRow(SqlNode node) {
    return SourceLocation.of(node)
        .error(
            ErrorCode.UNSUPPORTED,
            "A step tests one row, and the rows of earlier steps. Compute aggregates, window"
                + " functions and joins in a view, and put the pattern on that.");
  }

  private Scope scopeOf(Schema columns) {
    return new SingleTable(
        ROW,
        new RowsRelation(source.name(), columns, () -> Feed.of(Batch.empty(columns))),
        functions);
  }
}
