package dev.tufa.adapter.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.base.Suppliers;
import com.google.common.io.Resources;
import dev.tufa.adapter.relation.Relation;
import dev.tufa.adapter.relation.ViewRelation;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Schema;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A table or view as PostgreSQL's catalog lists it.
 *
 * @param kind as in DDL: {@code STREAM}, {@code VIEW}, {@code DETECTOR} and so on
 * @param key the places of the primary key's columns
 * @param query a view's, or else null
 */
public record PgTable(
    long oid,
    String schema,
    String name,
    String kind,
    Schema columns,
    List<Integer> key,
    @Nullable String query) {
  /** The catalog's own tables. */
  static final Supplier<List<PgTable>> BUILT_IN = Suppliers.memoize(PgTable::readBuiltIn);

  /** One whose id the catalog is to choose. */
  public static PgTable of(String schema, String kind, Relation relation, List<Integer> key) {
    return new PgTable(
        0,
        schema,
        relation.name(),
        kind,
        relation.schema(),
        key,
        relation instanceof ViewRelation view ? view.sql() : null);
  }

  PgTable withOid(long chosen) {
    return new PgTable(chosen, schema, name, kind, columns, key, query);
  }

  /** What takes no rows is a view. */
  boolean takesRows() {
    return kind.equals("STREAM") || kind.equals("TABLE");
  }

  private static List<PgTable> readBuiltIn() {
    try {
      String text = Resources.toString(Resources.getResource(PgTable.class, "tables.txt"), UTF_8);
      return Splitter.onPattern("\\R\\R")
          .splitToStream(text.strip())
          .skip(1)
          .map(PgTable::parse)
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static PgTable parse(String entry) {
    List<String> words = Splitter.onPattern("\\s+").splitToList(entry.replace('.', ' '));
    return new PgTable(
        Long.parseLong(words.get(2)),
        words.get(0),
        words.get(1),
        "VIEW",
        new Schema(words.stream().skip(3).map(PgTable::column).toList()),
        List.of(),
        null);
  }

  private static Column column(String word) {
    List<String> parts = Splitter.onPattern("[:!\\[]").splitToList(word + ":text");
    DataType type =
        parts.get(1).equals("char")
            ? PgType.LETTER
            : PgType.named(parts.get(1)).orElseThrow().dataType();
    return new Column(
        parts.get(0), word.endsWith("[]") ? DataType.arrayOf(type) : type, !word.endsWith("!"));
  }
}
