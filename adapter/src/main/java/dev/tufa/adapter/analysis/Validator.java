package dev.tufa.adapter.analysis;

import static java.util.Objects.requireNonNull;

import dev.tufa.adapter.function.MatchMarks;
import dev.tufa.adapter.relation.StreamRelation;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.calcite.prepare.CalciteCatalogReader;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexWindowExclusion;
import org.apache.calcite.sql.SqlBasicCall;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlJoin;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlNullTreatmentOperator;
import org.apache.calcite.sql.SqlOperatorTable;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlWindow;
import org.apache.calcite.sql.fun.SqlQuantifyOperator;
import org.apache.calcite.sql.type.SqlTypeCoercionRule;
import org.apache.calcite.sql.validate.SelectScope;
import org.apache.calcite.sql.validate.SqlConformanceEnum;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql.validate.SqlValidatorImpl;
import org.apache.calcite.sql.validate.SqlValidatorNamespace;
import org.apache.calcite.sql.validate.SqlValidatorScope;
import org.apache.calcite.sql.validate.SqlValidatorTable;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/** Calcite's validator, which here keeps {@code _offset} out of {@code SELECT *}. */
final class Validator extends SqlValidatorImpl {
  private static final SqlValidator.Config CONFIG =
      SqlValidator.Config.DEFAULT
          .withConformance(SqlConformanceEnum.LENIENT)
          .withIdentifierExpansion(true)
          .withTypeCoercionFactory(Coercion::new)
          .withTypeCoercionRules(SqlTypeCoercionRule.lenientInstance());

  private static final Set<SqlKind> COUNTS =
      Set.of(SqlKind.COUNT, SqlKind.REGR_COUNT, SqlKind.NTILE);
  private static final Set<SqlKind> SUMS = Set.of(SqlKind.PLUS, SqlKind.MINUS);

  Validator(SqlOperatorTable functions, CalciteCatalogReader reader) {
    super(functions, reader, reader.getTypeFactory(), CONFIG);
  }

  @Override
  protected void addToSelectList(
      List<SqlNode> list,
      Set<String> aliases,
      List<Map.Entry<String, RelDataType>> fields,
      SqlNode expression,
      SelectScope scope,
      boolean includeSystemVars) {
    boolean isHidden =
        scope.getNode().getWhere() instanceof SqlCall where
            && where.getOperator() instanceof MatchMarks.Clauses match
            && expression instanceof SqlIdentifier name
            && match.hides(Util.last(name.names));
    if (!isHidden && !isStreamOffset(expression, scope)) {
      super.addToSelectList(list, aliases, fields, expression, scope, includeSystemVars);
    }
  }

  /** This is the first step after FROM, even where there is no WHERE. */
  @Override
  protected void validateWhereClause(SqlSelect select) {
    SqlValidatorScope scope = requireNonNull(getRawSelectScope(select));
    select.getOperandList().stream()
        .filter(clause -> clause != null && !clause.equals(select.getFrom()))
        .forEach(clause -> preferColumns(clause, scope));
    SortKeys.number(select);
    ShadowedColumns.qualify(this, select);
    super.validateWhereClause(select);
  }

  @Override
  protected void validateOrderList(SqlSelect select) {
    SqlNodeList keys = select.getOrderList();
    if (keys == null) {
      return;
    }
    for (int i = 0; i < keys.size(); i++) {
      if (!SortKeys.isItem(keys.get(i), select.getSelectList())) {
        select.setOrderBy(SqlNodeList.of(keys.get(i)));
        super.validateOrderList(select);
        keys.set(i, requireNonNull(select.getOrderList()).get(0));
      }
    }
    select.setOrderBy(keys);
  }

  @Override
  protected void validateJoin(SqlJoin join, SqlValidatorScope scope) {
    preferColumns(join.getCondition(), getJoinScope(join));
    super.validateJoin(join, scope);
  }

  /** Calcite takes {@code pi} for the number even where there is such a column, unless quoted. */
  private void preferColumns(@Nullable SqlNode node, SqlValidatorScope scope) {
    if (node instanceof SqlIdentifier name
        && name.isSimple()
        && name.getSimple().equalsIgnoreCase("pi")
        && !scope
            .findQualifyingTableNames(name.getSimple(), name, getCatalogReader().nameMatcher())
            .isEmpty()) {
      name.setNames(name.names, List.of(name.getParserPosition().withQuoting(true)));
    } else if (node instanceof SqlNodeList list) {
      list.forEach(item -> preferColumns(item, scope));
    } else if (node instanceof SqlCall call && !call.isA(SqlKind.QUERY)) {
      call.getOperandList().forEach(operand -> preferColumns(operand, scope));
    }
  }

  private static boolean isStreamOffset(SqlNode expression, SelectScope scope) {
    if (!(expression instanceof SqlIdentifier name)
        || !Util.last(name.names).equals(StreamRelation.OFFSET)) {
      return false;
    }
    SqlValidatorNamespace namespace = scope.fullyQualify(name).namespace;
    SqlValidatorTable table = namespace == null ? null : namespace.resolve().getTable();
    return table != null
        && table.maybeUnwrap(RelationTable.class).filter(RelationTable::hasOffset).isPresent();
  }

  @Override
  public RelDataType deriveType(SqlValidatorScope scope, SqlNode node) {
    if (node instanceof SqlBasicCall call && getValidatedNodeTypeIfKnown(call) == null) {
      Coercion.unquote(call, operand -> deriveType(scope, operand));
      Coercion.widenForDefault(call, operand -> deriveType(scope, operand));
      if (call.getOperator() instanceof SqlQuantifyOperator
          && (call.operand(1) instanceof SqlNodeList || call.operand(1).isA(SqlKind.QUERY))) {
        Coercion.compareEach(call, this, scope);
      }
    }
    if (node instanceof SqlBasicCall call
        && (call.isA(SUMS) || call.getKind() == SqlKind.MOD)
        && call.operandCount() == 2
        && getValidatedNodeTypeIfKnown(call) == null) {
      RelDataType left = deriveType(scope, call.operand(0));
      RelDataType right = deriveType(scope, call.operand(1));
      if (call.isA(SUMS)) {
        TimeArithmetic.adopt(call, typeFactory, left, right);
      } else {
        DoubleRemainder.adopt(call, typeFactory, left, right);
      }
    }
    RelDataType type = super.deriveType(scope, node);
    return node.getKind() == SqlKind.OVER && !type.isNullable() && allowNull((SqlCall) node)
        ? super.deriveType(scope, node)
        : type;
  }

  /**
   * Calcite rules out NULL if a frame has rows and its values are never NULL. Where that is wrong,
   * this makes the value one that may be, and has the call's type found again.
   */
  private boolean allowNull(SqlCall over) {
    SqlCall treated = over.operand(0);
    boolean treatsNulls = treated.getOperator() instanceof SqlNullTreatmentOperator;
    SqlCall function = treatsNulls ? treated.operand(0) : treated;
    boolean excludes =
        over.operand(1) instanceof SqlWindow window
            && RexWindowExclusion.create(window.getExclude())
                != RexWindowExclusion.EXCLUDE_NO_OTHER;
    if (function.operandCount() == 0
        || function.isA(COUNTS)
        || !(treatsNulls || excludes || function.getKind() == SqlKind.NTH_VALUE)) {
      return false;
    }
    function.setOperand(0, OtherDialects.nullable(function.operand(0)));
    List.of(over, treated, function).forEach(this::removeValidatedNodeType);
    return true;
  }
}
