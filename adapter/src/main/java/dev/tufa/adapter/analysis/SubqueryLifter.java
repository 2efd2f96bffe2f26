package dev.tufa.adapter.analysis;

import dev.tufa.adapter.analysis.Subquery.Form;
import dev.tufa.adapter.parse.SourceLocation;
import dev.tufa.streaming.error.ErrorCode;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.BiFunction;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.fun.SqlQuantifyOperator;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.util.SqlBasicVisitor;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql.validate.SqlValidatorNamespace;
import org.apache.calcite.sql.validate.SqlValidatorScope;
import org.apache.calcite.sql2rel.SqlRexContext;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/**
 * Converts each subquery of an expression to a call of a {@link Subquery}. Calcite's own way, with
 * correlation variables, loses track of columns under joins and groups, and negates ALL as if there
 * were no NaN.
 */
final class SubqueryLifter {
  /** A place in a query where expressions are converted. */
  record Site(SqlRexContext context, SqlValidatorScope scope) {}

  /** A subquery that is being converted, with the outer values that it has named so far. */
  private record Open(Site site, List<RexNode> values, List<RexNode> parameters) {}

  private final Deque<Open> open = new ArrayDeque<>();
  private final BiFunction<SqlNode, Boolean, RelNode> queries;

  /** {@code queries} converts a query, keeping its order if told to. */
  SubqueryLifter(BiFunction<SqlNode, Boolean, RelNode> queries) {
    this.queries = queries;
  }

  /** Null if the node is neither a subquery nor a name from outside one. */
  @Nullable RexNode convert(SqlNode node, Site site) {
    if (node instanceof SqlIdentifier name) {
      return isOuter(name, site.scope) ? parameter(name) : null;
    }
    if (!(node instanceof SqlCall call)) {
      return null;
    }
    return switch (call.getKind()) {
      case SCALAR_QUERY -> lift(call, Form.VALUE, SqlKind.OTHER, site);
      case ARRAY_QUERY_CONSTRUCTOR, MULTISET_QUERY_CONSTRUCTOR ->
          lift(call, Form.ARRAY, SqlKind.OTHER, site);
      case EXISTS -> lift(call, Form.EXISTS, SqlKind.OTHER, site);
      case UNIQUE -> lift(call, Form.UNIQUE, SqlKind.OTHER, site);
      case IN, NOT_IN, SOME, ALL ->
          call.operand(1) instanceof SqlNodeList ? null : quantified(call, site);
      case MAP_QUERY_CONSTRUCTOR ->
          throw SourceLocation.of(call)
              .error(ErrorCode.UNSUPPORTED, "MAP of a query is not supported. Use ARRAY.");
      default -> null;
    };
  }

  private RexNode quantified(SqlCall call, Site site) {
    SqlKind comparison =
        call.getOperator() instanceof SqlQuantifyOperator quantifier
            ? quantifier.comparisonKind
            : call.getKind() == SqlKind.IN ? SqlKind.EQUALS : SqlKind.NOT_EQUALS;
    boolean isAll = call.getKind() == SqlKind.ALL || call.getKind() == SqlKind.NOT_IN;
    if (isAll && comparison == SqlKind.NOT_EQUALS) {
      return site.context
          .getRexBuilder()
          .makeCall(SqlStdOperatorTable.NOT, lift(call, Form.ANY, SqlKind.EQUALS, site));
    }
    return lift(call, isAll ? Form.ALL : Form.ANY, comparison, site);
  }

  private RexNode lift(SqlCall call, Form form, SqlKind comparison, Site site) {
    List<RexNode> operands = new ArrayList<>();
    if (form == Form.ANY || form == Form.ALL) {
      SqlNode tested = call.operand(0);
      (tested.getKind() == SqlKind.ROW ? ((SqlCall) tested).getOperandList() : List.of(tested))
          .forEach(value -> operands.add(site.context.convertExpression(value)));
      if (operands.size() > 1 && comparison != SqlKind.EQUALS && comparison != SqlKind.NOT_EQUALS) {
        throw SourceLocation.of(call)
            .error(
                ErrorCode.UNSUPPORTED,
                "ANY and ALL compare rows of several values only with = or <>.");
      }
    }
    Open subquery = new Open(site, new ArrayList<>(), new ArrayList<>());
    open.push(subquery);
    SqlNode query = Util.last(call.getOperandList());
    refuseOuterAggregates(query, site.context.getValidator(), null);
    RelNode rel = queries.apply(query, form == Form.ARRAY);
    open.pop();
    operands.addAll(subquery.values);
    RexBuilder builder = site.context.getRexBuilder();
    return builder.makeCall(
        typeOf(
            form,
            rel,
            builder.getTypeFactory(),
            site.context.getValidator().getValidatedNodeTypeIfKnown(call)),
        new Subquery(rel, form, comparison, subquery.parameters),
        operands);
  }

  private static RelDataType typeOf(
      Form form, RelNode rel, RelDataTypeFactory types, @Nullable RelDataType validated) {
    RelDataType row = rel.getRowType();
    RelDataType item = row.getFieldCount() == 1 ? row.getFieldList().get(0).getType() : row;
    RelDataType truth = types.createSqlType(SqlTypeName.BOOLEAN);
    return switch (form) {
      case VALUE -> types.createTypeWithNullability(item, true);
      case ARRAY -> types.createArrayType(item, -1);
      case EXISTS, UNIQUE -> truth;
      case ANY, ALL ->
          types.createTypeWithNullability(truth, validated == null || validated.isNullable());
    };
  }

  /** Whether a name means the same just outside the innermost subquery as it does here. */
  private boolean isOuter(SqlIdentifier name, SqlValidatorScope scope) {
    if (open.isEmpty() || name.names.size() < 2 || name.isStar()) {
      return false;
    }
    SqlValidatorNamespace table = tableOf(name, scope);
    return table != null && table.equals(tableOf(name, open.element().site.scope));
  }

  private static @Nullable SqlValidatorNamespace tableOf(
      SqlIdentifier name, SqlValidatorScope scope) {
    SqlValidatorScope.ResolvedImpl resolved = new SqlValidatorScope.ResolvedImpl();
    scope.resolve(
        name.names.subList(0, 1),
        scope.getValidator().getCatalogReader().nameMatcher(),
        false,
        resolved);
    return resolved.count() == 1 ? resolved.only().namespace : null;
  }

  private RexNode parameter(SqlIdentifier name) {
    Open subquery = open.pop();
    RexNode value = subquery.site.context.convertExpression(name);
    open.push(subquery);
    if (!subquery.values.contains(value)) {
      Subquery.Parameter parameter = new Subquery.Parameter(subquery.values.size());
      subquery.values.add(value);
      subquery.parameters.add(
          subquery.site.context.getRexBuilder().makeCall(value.getType(), parameter, List.of()));
    }
    return subquery.parameters.get(subquery.values.indexOf(value));
  }

  /** In SQL, an aggregate of nothing but the outer query's columns groups the outer query. */
  private void refuseOuterAggregates(
      @Nullable SqlNode node, SqlValidator validator, @Nullable SqlValidatorScope scope) {
    if (node instanceof SqlNodeList list) {
      list.forEach(item -> refuseOuterAggregates(item, validator, scope));
    } else if (node instanceof SqlCall call && call.getKind() != SqlKind.OVER) {
      if (scope != null && call.getOperator().isAggregator()) {
        List<SqlIdentifier> columns = columnsIn(call);
        if (!columns.isEmpty() && columns.stream().allMatch(name -> isOuter(name, scope))) {
          throw SourceLocation.of(call)
              .error(
                  ErrorCode.UNSUPPORTED,
                  "This aggregate reads only columns of the outer query, and so belongs to that. Move it out of the subquery.");
        }
        return;
      }
      SqlValidatorScope inner =
          call instanceof SqlSelect select ? validator.getRawSelectScope(select) : scope;
      call.getOperandList().forEach(operand -> refuseOuterAggregates(operand, validator, inner));
    }
  }

  private static List<SqlIdentifier> columnsIn(SqlCall call) {
    List<SqlIdentifier> columns = new ArrayList<>();
    call.accept(
        new SqlBasicVisitor<Boolean>() {
          @Override
          public Boolean visit(SqlIdentifier name) {
            return columns.add(name);
          }
        });
    return columns;
  }
}
