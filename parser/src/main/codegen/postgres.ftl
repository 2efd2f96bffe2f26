/** Reads PostgreSQL's x::TYPE as CAST(x AS TYPE). It binds as tightly as x[1]. */
void InfixCast(List<Object> list, ExprContext exprContext, Span s) :
{
    final SqlDataTypeSpec type;
}
{
    <INFIX_CAST> type = DataType() {
        int first = list.size() - 1;
        while (first > 1 && list.get(first - 1) instanceof SqlParserUtil.ToTreeListItem
                && ((SqlParserUtil.ToTreeListItem) list.get(first - 1)).getOperator().getLeftPrec() >= 100) {
            first -= 2;
        }
        if (!(list.get(first) instanceof SqlNode) || list.get(first) instanceof SqlNodeList) {
            first = 0;
        }
        List<Object> operand = list.subList(first, list.size());
        SqlNode value = SqlParserUtil.toTree(new ArrayList<Object>(operand));
        operand.clear();
        list.add(SqlStdOperatorTable.CAST.createCall(Span.of(value).end(this), value, type));
    }
}

/** Reads x -> key, x ->> key and t AT TIME ZONE zone. The adapter knows them by their names. */
void TightOperator(List<Object> list, ExprContext exprContext, Span s) :
{
    final String name;
    final SqlNode right;
}
{
    ( <ARROW> { name = token.image; } | <AT> <TIME> <ZONE> { name = "AT TIME ZONE"; } ) {
        list.add(new SqlParserUtil.ToTreeListItem(
            new SqlBinaryOperator(name, SqlKind.OTHER, 100, true, null, null, null), getPos()));
    }
    right = Expression3(ExprContext.ACCEPT_SUB_QUERY) { list.add(right); }
}

/** Reads a || b. It binds less tightly than arithmetic, as in PostgreSQL and unlike in Calcite. */
void Concatenation(List<Object> list, ExprContext exprContext, Span s) :
{
    final SqlBinaryOperator usual = SqlStdOperatorTable.CONCAT;
}
{
    <BARS> {
        checkNonQueryExpression(exprContext);
        list.add(new SqlParserUtil.ToTreeListItem(
            new SqlBinaryOperator(usual.getName(), usual.getKind(), 36, true,
                usual.getReturnTypeInference(), usual.getOperandTypeInference(),
                usual.getOperandTypeChecker()),
            getPos()));
    }
    AddExpression2b(list, ExprContext.ACCEPT_SUB_QUERY)
}

/** Reads PostgreSQL's date_trunc('unit', t [, zone]), where t may be a column named hour. */
SqlNode TruncationByName() :
{
    final List<SqlNode> args = new ArrayList<SqlNode>();
    final Span s;
}
{
    <DATE_TRUNC_BY_NAME> {
        s = span();
        args.add(SqlLiteral.createCharString(token.image.replaceAll("^[^']*'|'$", ""), getPos()));
    }
    <COMMA> AddExpression(args, ExprContext.ACCEPT_SUB_QUERY)
    [ <COMMA> AddExpression(args, ExprContext.ACCEPT_SUB_QUERY) ]
    <RPAREN> { return SqlLibraryOperators.DATE_TRUNC.createCall(s.end(this), args); }
}

/** Reads PostgreSQL's INTERVAL '5 minutes' as INTERVAL '5' MINUTE. */
SqlLiteral IntervalInWords() :
{
}
{
    <INTERVAL_IN_WORDS> {
        String unit = token.image.replaceAll("(?is).*\\d *|s?'", "").toUpperCase(Locale.ROOT);
        return SqlParserUtil.parseIntervalLiteral(getPos(), 1, token.image.replaceAll("\\D", ""),
            new SqlIntervalQualifier(TimeUnit.valueOf(unit), null, getPos()));
    }
}

<DEFAULT, DQID> TOKEN :
{
    < INFIX_CAST: "::" >
|   < TILDE: "~" >
|   < NEGATE: "!" >
    // It hides Calcite's arrow for lambdas, which none of our functions takes.
|   < ARROW: "-" ">" (">")? >
    // It hides Calcite's token for the same.
|   < BARS: "|" ["|"] >
|   < DATE_TRUNC_BY_NAME: "DATE_TRUNC" ([" ", "\t", "\r", "\n"])* "(" ([" ", "\t", "\r", "\n"])*
        "'" (["A"-"Z"])+ "'" >
|   < INTERVAL_IN_WORDS: "INTERVAL" ([" ", "\t", "\r", "\n"])* "'" (["0"-"9"])+ (" ")*
        ("SECOND" | "MINUTE" | "HOUR" | "DAY" | "MONTH" | "YEAR") ("S")? "'" >
}
