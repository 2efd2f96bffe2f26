package dev.tufa.adapter.engine;

import com.google.common.collect.Lists;
import dev.tufa.adapter.analysis.Analysis;
import dev.tufa.adapter.analysis.Analyzer;
import dev.tufa.adapter.analysis.Scope;
import dev.tufa.adapter.catalog.SystemTables;
import dev.tufa.adapter.parse.SourceLocation;
import dev.tufa.adapter.plan.Planner;
import dev.tufa.adapter.plan.Program;
import dev.tufa.adapter.relation.Feed;
import dev.tufa.adapter.relation.Relation;
import dev.tufa.adapter.relation.RowsRelation;
import dev.tufa.adapter.session.Cursor;
import dev.tufa.adapter.session.FileAccess;
import dev.tufa.adapter.session.Prepared;
import dev.tufa.adapter.session.Result;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.BatchBuilder;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.error.TufaException;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlNode;
import org.jspecify.annotations.Nullable;

/** A statement that returns rows. */
record Query(Program program, Schema parameters, boolean live, boolean isReusable)
    implements Statement {
  static Query plan(SqlNode node, Scope scope, FileAccess files) {
    Analysis query = new Analyzer(scope, files).analyze(node);
    try {
      return new Query(
          Planner.plan(
              query.rel(),
              query.columns(),
              query.live() ? Planner.Purpose.LIVE : Planner.Purpose.HISTORY),
          query.parameters(),
          query.live(),
          !query.readsFiles());
    } catch (TufaException e) {
      throw e.getMessage().startsWith("Line ")
          ? e
          : SourceLocation.of(node).error(e.code(), e.getMessage(), e);
    }
  }

  /** One row with one column. */
  static Query ofText(String column, Supplier<String> text) {
    return ofTexts(List.of(column), () -> Stream.of(List.of(text.get())));
  }

  static Query ofTexts(List<String> columns, Supplier<Stream<List<String>>> texts) {
    Schema schema = new Schema(columns.stream().map(SystemTables::text).toList());
    return of(
        new RowsRelation(
            columns.get(0),
            schema,
            () -> {
              BatchBuilder rows = new BatchBuilder(schema);
              texts.get().forEach(row -> rows.addRow(row.toArray()));
              return Feed.of(rows.build());
            }));
  }

  static Query of(Relation relation) {
    return new Query(Planner.scan(relation), Schema.of(), false, false);
  }

  @Override
  public Prepared.Kind kind() {
    return live ? Prepared.Kind.LIVE_QUERY : Prepared.Kind.QUERY;
  }

  @Override
  public Schema columns() {
    return program.columns();
  }

  @Override
  public Result execute(EngineSession session, List<@Nullable Object> values) {
    return new Result.Rows(session.open(this, values, null));
  }

  /** The rows of a bounded query, with the values converted to {@code target}'s types. */
  List<Batch> collect(EngineSession session, List<@Nullable Object> values, Schema target) {
    return walk(session, values, target, Lists::newArrayList);
  }

  /** Like {@link #collect}, but {@code taker} is given the batches as they come, to walk once. */
  @SuppressWarnings("StreamToIterable")
  <T> T walk(
      EngineSession session,
      List<@Nullable Object> values,
      Schema target,
      Function<Iterable<Batch>, T> taker) {
    try (Cursor cursor = session.open(this, values, null)) {
      Stream<Batch> batches =
          Stream.generate(() -> Optional.ofNullable(cursor.next(0)))
              .takeWhile(Optional::isPresent)
              .map(rows -> Assignment.convert(rows.get().copy(), columns(), target));
      return taker.apply(batches::iterator);
    }
  }
}
