package dev.tufa.adapter.parse;

import org.apache.calcite.sql.SqlNode;

/** An expression or query inside a statement, with its text as written. */
public record Fragment(SqlNode node, String text, SourceLocation position) {}
