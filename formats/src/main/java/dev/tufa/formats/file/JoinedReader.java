package dev.tufa.formats.file;

import dev.tufa.formats.rows.BatchReader;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.TextVector;
import dev.tufa.streaming.batch.Vector;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** The rows of several files, one file after the other and one open at a time. */
final class JoinedReader implements BatchReader {
  private final List<String> names;
  private final IntFunction<BatchReader> readers;
  private final int nameColumn;
  private BatchReader current;
  private int index;

  /** Each row gets its file's name at {@code nameColumn}, unless that is -1. */
  JoinedReader(List<String> names, IntFunction<BatchReader> readers, int nameColumn) {
    this.names = names;
    this.readers = readers;
    this.nameColumn = nameColumn;
    current = readers.apply(0);
  }

  @Override
  public @Nullable Batch next() {
    Batch rows;
    while ((rows = current.next()) == null && index + 1 < names.size()) {
      current.close();
      current = readers.apply(++index);
    }
    return rows == null || nameColumn < 0 ? rows : withName(rows);
  }

  private Batch withName(Batch rows) {
    TextVector name = (TextVector) Vector.of(DataType.VARCHAR, rows.size());
    Arrays.fill(name.codes, name.dictionary.intern(names.get(index)));
    List<Vector> columns = new ArrayList<>(List.of(rows.columns()));
    columns.add(nameColumn, name);
    return rows.withColumns(columns.toArray(Vector[]::new));
  }

  @Override
  public double progress() {
    return (index + current.progress()) / names.size();
  }

  @Override
  public void close() {
    current.close();
  }
}
