package dev.tufa.adapter.analysis;

import static java.util.Objects.requireNonNull;

import dev.tufa.adapter.function.FunctionTable;
import dev.tufa.adapter.function.UserAggregate;
import dev.tufa.adapter.parse.SqlReader;
import dev.tufa.adapter.relation.Relation;
import dev.tufa.adapter.relation.StreamRelation;
import dev.tufa.adapter.session.FileAccess;
import java.util.EnumSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlDataTypeSpec;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlSelectKeyword;
import org.apache.calcite.sql.SqlUnresolvedFunction;
import org.apache.calcite.sql.SqlWindow;
import org.apache.calcite.sql.SqlWithItem;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.util.SqlBasicVisitor;
import org.apache.calcite.sql.util.SqlShuttle;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/** Turns what our dialect allows into what Calcite's validator takes. It notes what it met. */
final class Rewriter extends SqlShuttle {
  static final String FILES = "_files";

  private static final SqlParserPos NOWHERE = SqlParserPos.ZERO;
  private static final Set<SqlKind> NEED_ORDER =
      EnumSet.of(SqlKind.LAG, SqlKind.LEAD, SqlKind.ROW_NUMBER);

  private final Scope scope;
  private final Set<String> subqueryNames = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
  private final FileAccess access;
  private final SeriesCalls series;
  private final SelectForms forms;
  private final IdentityHashMap<SqlCall, SqlNode> rewrites = new IdentityHashMap<>();
  final Map<String, Relation> files = new LinkedHashMap<>();
  boolean saysStream;
  boolean mentionsOffset;

  Rewriter(Scope scope, FileAccess access) {
    this.scope = scope;
    this.access = access;
    series = new SeriesCalls(scope.functions());
    forms = new SelectForms(call -> aggregate(call).isPresent(), series);
  }

  SqlNode rewrite(SqlNode query) {
    query.accept(
        new SqlBasicVisitor<Boolean>() {
          @Override
          public Boolean visit(SqlIdentifier name) {
            mentionsOffset |= Util.last(name.names).equalsIgnoreCase(StreamRelation.OFFSET);
            return true;
          }
        });
    return requireNonNull(query.accept(this));
  }

  private boolean isStream(SqlIdentifier table) {
    String name = Util.last(table.names);
    return !subqueryNames.contains(name)
        && scope.names().contains(name)
        && scope.relation(name) instanceof StreamRelation;
  }

  /**
   * Each WHEN of a CASE shares its value. Half-shared copies of a subquery would mislead Calcite.
   */
  @Override
  public @Nullable SqlNode visit(SqlCall call) {
    if (!rewrites.containsKey(call)) {
      rewrites.put(
          call,
          rewriteCall(
              series.translate(
                  forms.writeOut(AsOf.asPlainJoin(MatchQuery.of(call, scope.functions()))))));
    }
    return rewrites.get(call);
  }

  private SqlNode rewriteCall(SqlCall call) {
    Refusals.check(call);
    NamedWindows.writeOut(call);
    if (call instanceof SqlSelect select && select.isKeywordPresent(SqlSelectKeyword.STREAM)) {
      saysStream = true;
      select.setOperand(
          0,
          new SqlNodeList(
              select.isDistinct() ? List.of(SqlSelectKeyword.DISTINCT.symbol(NOWHERE)) : List.of(),
              NOWHERE));
    }
    if (call instanceof SqlWithItem item) {
      subqueryNames.add(item.name.getSimple());
    }
    if (mentionsOffset
        && call.getKind() == SqlKind.EXPLICIT_TABLE
        && call.operand(0) instanceof SqlIdentifier table
        && isStream(table)) {
      // TABLE means SELECT *, which would hide the offset from a WHERE outside HOP or TUMBLE.
      SqlSelect select =
          (SqlSelect) new SqlReader("SELECT *, " + StreamRelation.OFFSET).query().node();
      select.setFrom(table);
      return select;
    }
    if (call.getKind() == SqlKind.COLLECTION_TABLE
        && call.operand(0) instanceof SqlCall function
        && FileFunction.isOne(function)) {
      String name = "file" + files.size();
      files.put(name, FileFunction.open(function, access));
      return new SqlIdentifier(List.of(FILES, name), call.getParserPosition());
    }
    if (call.getKind() == SqlKind.COLLECTION_TABLE
        && call.operand(0) instanceof SqlCall function
        && function.getOperator().isName("DRIVERS", false)) {
      return requireNonNull(DriversQuery.of(function).accept(this));
    }
    if (call.getKind() == SqlKind.OVER) {
      return over(call.operand(0), call.operand(1), call.getParserPosition());
    }
    if (aggregate(call)
        .flatMap(FunctionTable::definitionOf)
        .filter(function -> function.isSequential() && !(function instanceof UserAggregate))
        .isPresent()) {
      return over(call, emptyWindow(), call.getParserPosition());
    }
    SqlCall rewritten = operands(call);
    if (call.getOperator().getName().matches("(?i)(first|last)_value")) {
      String name = call.getOperator().isName("first_value", false) ? "earliest" : "latest";
      return scope
          .functions()
          .aggregate(name)
          .orElseThrow()
          .createCall(
              call.getFunctionQuantifier(), call.getParserPosition(), rewritten.getOperandList());
    }
    if (call.getKind() == SqlKind.CAST
        && rewritten.operand(0) instanceof SqlLiteral literal
        && literal.getValue() instanceof Boolean) {
      // Calcite looks through a cast for a factor's sign, and fails if it finds a boolean.
      rewritten.setOperand(
          0, SqlStdOperatorTable.IS_TRUE.createCall(literal.getParserPosition(), literal));
    }
    boolean isUsersOwn =
        call.getOperator().isName("to_utc", false) && scope.functions().isUsers("to_utc");
    return isUsersOwn ? rewritten : OtherDialects.translate(GroupingSets.spellOut(rewritten));
  }

  @Override
  public SqlNode visit(SqlDataTypeSpec type) {
    return OtherDialects.translate(type);
  }

  private Optional<SqlOperator> aggregate(SqlCall call) {
    return call.getOperator() instanceof SqlUnresolvedFunction function
        ? scope.functions().aggregate(function.getName())
        : Optional.of(call.getOperator()).filter(SqlOperator::isAggregator);
  }

  private SqlCall operands(SqlCall call) {
    // Hive writes the options in double quotes.
    if (call.getOperator().isName("changefinder", false)
        && call.operandCount() == 2
        && call.operand(1) instanceof SqlIdentifier options
        && options.isSimple()
        && options.isComponentQuoted(0)) {
      call.setOperand(
          1, SqlLiteral.createCharString(options.getSimple(), options.getParserPosition()));
    }
    return (SqlCall) requireNonNull(super.visit(call));
  }

  private SqlNode over(SqlCall filtered, SqlNode written, SqlParserPos position) {
    SqlCall function = OtherDialects.withoutFilter(filtered);
    boolean treatsNulls = function.isA(EnumSet.of(SqlKind.IGNORE_NULLS, SqlKind.RESPECT_NULLS));
    SqlCall call = treatsNulls ? function.operand(0) : function;
    SqlNode window = requireNonNull(written.accept(this));
    if (window instanceof SqlWindow inline
        && inline.getRefName() == null
        && inline.getOrderList().isEmpty()
        && aggregate(call)
            .filter(operator -> NEED_ORDER.contains(operator.getKind()))
            .isPresent()) {
      // Calcite insists on an order. A constant one leaves the rows in the order of their arrival.
      inline.setOrderList(SqlNodeList.of(SqlLiteral.createBoolean(true, NOWHERE)));
    }
    return SqlStdOperatorTable.OVER.createCall(
        position,
        treatsNulls
            ? function.getOperator().createCall(function.getParserPosition(), operands(call))
            : OtherDialects.translate(operands(call)),
        window);
  }

  private static SqlWindow emptyWindow() {
    return SqlWindow.create(
        null,
        null,
        new SqlNodeList(NOWHERE),
        new SqlNodeList(NOWHERE),
        SqlLiteral.createBoolean(false, NOWHERE),
        null,
        null,
        null,
        NOWHERE);
  }
}
