package dev.tufa.adapter.engine;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import dev.tufa.adapter.analysis.Scope;
import dev.tufa.adapter.catalog.CatalogScope;
import dev.tufa.adapter.catalog.Listing;
import dev.tufa.adapter.catalog.Writable;
import dev.tufa.adapter.expression.Bindings;
import dev.tufa.adapter.parse.Literals;
import dev.tufa.adapter.parse.SourceLocation;
import dev.tufa.adapter.parse.SqlText;
import dev.tufa.adapter.session.Access;
import dev.tufa.adapter.session.Prepared;
import dev.tufa.adapter.session.Result;
import dev.tufa.adapter.session.Role;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.BatchBuilder;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlDynamicParam;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlInsert;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/** INSERT. Rows of plain literals and parameters go to the log without the planner. */
final class Insert implements Statement {
  private final Writable target;
  private final List<Integer> columns;
  private final Schema written;
  private final Schema parameters;

  /** The rows of VALUES as stored values and {@link SqlDynamicParam}s, unless there is a query. */
  private final List<@Nullable Object[]> rows;

  private final @Nullable Query query;

  private Insert(
      Writable target,
      List<Integer> columns,
      List<@Nullable Object[]> rows,
      @Nullable Query query) {
    this.target = target;
    this.columns = columns;
    this.written = target.schema().select(columns);
    this.rows = rows;
    this.query = query;
    List<Column> bound = new ArrayList<>();
    for (Object[] row : rows) {
      IntStream.range(0, row.length)
          .filter(i -> row[i] instanceof SqlDynamicParam)
          .forEach(i -> bound.add(new Column(written.column(i).name(), written.type(i))));
    }
    this.parameters = query == null ? new Schema(bound) : query.parameters();
  }

  static Writable target(CatalogScope scope, String name, SourceLocation position) {
    Listing listing = scope.get(name, position);
    if (!(listing.object() instanceof Writable target)) {
      throw position.error(
          ErrorCode.INVALID_QUERY,
          "The " + listing.describe() + " takes no rows. Write to a stream or a table.");
    }
    return target;
  }

  /** The name of the object that a statement writes to. */
  static String targetName(SqlNode table) {
    if (!(table instanceof SqlIdentifier name)
        || !(name.isSimple()
            || (name.names.size() == 2 && name.names.get(0).equalsIgnoreCase(Scope.PUBLIC)))) {
      throw SourceLocation.of(table)
          .error(
              ErrorCode.INVALID_QUERY, "Only a stream or a table of the schema public takes rows.");
    }
    return Util.last(name.names);
  }

  static Insert plan(SqlInsert insert, CatalogScope scope, Access access) {
    Writable target =
        target(
            scope, targetName(insert.getTargetTable()), SourceLocation.of(insert.getTargetTable()));
    SqlNodeList names = insert.getTargetColumnList();
    List<Integer> columns =
        Assignment.columns(
            requireNonNull(target.relation()),
            names == null ? List.of() : names.stream().map(SqlIdentifier.class::cast).toList());
    Schema written = target.schema().select(columns);
    SqlNode source = insert.getSource();
    if (source.getKind() == SqlKind.VALUES) {
      List<SqlCall> tuples =
          ((SqlCall) source).getOperandList().stream().map(SqlCall.class::cast).toList();
      tuples.forEach(tuple -> checkWidth(tuple, tuple.operandCount(), written));
      if (tuples.stream()
          .flatMap(tuple -> tuple.getOperandList().stream())
          .allMatch(value -> value instanceof SqlLiteral || value instanceof SqlDynamicParam)) {
        return new Insert(
            target,
            columns,
            tuples.stream().map(tuple -> plainRow(tuple.getOperandList(), written)).toList(),
            null);
      }
      tuples.forEach(
          tuple ->
              IntStream.range(0, written.size())
                  .forEach(
                      i ->
                          tuple.setOperand(
                              i, Assignment.typed(tuple.operand(i), written.type(i)))));
    }
    Query query = Query.plan(source, scope, access.files());
    if (query.live()) {
      throw SourceLocation.of(source)
          .error(
              ErrorCode.UNSUPPORTED,
              "INSERT cannot take a live query. Remove STREAM, or create a view or a detector.");
    }
    checkWidth(source, query.columns().size(), written);
    return new Insert(target, columns, List.of(), query);
  }

  private static void checkWidth(SqlNode source, int width, Schema written) {
    if (width != written.size()) {
      throw SourceLocation.of(source)
          .error(
              ErrorCode.INVALID_QUERY,
              "There are %d values for %d columns: %s."
                  .formatted(width, written.size(), SqlText.names(written.names())));
    }
  }

  /** Literals as stored values, and parameters as they are. */
  static @Nullable Object[] plainRow(List<SqlNode> tuple, Schema written) {
    @Nullable Object[] row = new Object[written.size()];
    for (int i = 0; i < row.length; i++) {
      SqlNode value = tuple.get(i);
      try {
        row[i] =
            value instanceof SqlLiteral literal
                ? Assignment.store(written.column(i), Literals.toJava(literal))
                : value;
      } catch (TufaException e) {
        throw SourceLocation.of(value).error(e.code(), e.getMessage());
      }
    }
    return row;
  }

  @Override
  public Prepared.Kind kind() {
    return Prepared.Kind.INSERT;
  }

  @Override
  public Schema parameters() {
    return parameters;
  }

  @Override
  public boolean isReusable() {
    return query == null ? parameters.size() > 0 : query.isReusable();
  }

  @Override
  public Result execute(EngineSession session, List<@Nullable Object> values) {
    session.access.require(Role.WRITE, "INSERT");
    return walk(session, values, this::write);
  }

  /** Gives the rows of one run as they come, so that they need not fit the heap together. */
  <T> T walk(
      EngineSession session, List<@Nullable Object> values, Function<Iterable<Batch>, T> taker) {
    return query != null
        ? query.walk(session, values, written, taker)
        : taker.apply(evaluate(session, List.of(new Bindings(parameters, values, 0))));
  }

  @Override
  public Result.Updated executeBatch(EngineSession session, List<Batch> parameterRows) {
    session.access.require(Role.WRITE, "INSERT");
    if (takesWholeRows()) {
      return write(parameterRows);
    }
    return write(
        evaluate(
            session,
            parameterRows.stream()
                .flatMap(
                    batch ->
                        IntStream.range(0, batch.size())
                            .mapToObj(
                                row -> new Bindings(parameters, Arrays.asList(batch.row(row)), 0)))
                .toList()));
  }

  /** Whether the statement is one row of nothing but parameters. */
  boolean takesWholeRows() {
    return query == null && rows.size() == 1 && parameters.size() == written.size();
  }

  /** The positions of the columns that it gives. */
  List<Integer> given() {
    return columns;
  }

  private List<Batch> evaluate(EngineSession session, List<Bindings> runs) {
    if (query != null) {
      return runs.stream()
          .flatMap(run -> query.collect(session, run.parameters(), written).stream())
          .toList();
    }
    BatchBuilder builder = new BatchBuilder(written);
    for (Bindings run : runs) {
      for (Object[] row : rows) {
        for (int i = 0; i < row.length; i++) {
          builder.set(
              i,
              row[i] instanceof SqlDynamicParam parameter
                  ? run.parameter(parameter.getIndex())
                  : row[i]);
        }
        builder.endRow();
      }
    }
    return List.of(builder.build());
  }

  private Result.Updated write(Iterable<Batch> batches) {
    return target.write(
        Iterables.transform(batches, batch -> Assignment.spread(batch, columns, target.schema())),
        true);
  }
}
