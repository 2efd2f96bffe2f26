package dev.tufa.storage.column;

import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Dictionary;
import java.util.Arrays;
import java.util.List;

/** A {@link Chunk} of an open file. Thread-safe. */
final class StoredColumn {
  final Pages pages;
  final DataType type;
  final Chunk chunk;

  /** For {@link DecodedColumns}, under its lock. */
  long lastMissed;

  private final List<Lazy<Dictionary>> words;
  private final Lazy<RunIndex> index;

  StoredColumn(Pages pages, DataType type, Chunk chunk, int runs, List<Lazy<Dictionary>> words) {
    this.pages = pages;
    this.type = type;
    this.chunk = chunk;
    this.words = words;
    boolean ofDoubles = type.storage() == DataType.Storage.DOUBLE;
    index =
        new Lazy<>(
            () -> RunIndex.read(chunk.index().load(pages), runs, ofDoubles), RunIndex::memoryBytes);
  }

  /** Whether its values are whole numbers or codes, and so are just what its statistics say. */
  boolean holdsNumbers() {
    return type.storage() == DataType.Storage.LONG || type.storage() == DataType.Storage.TEXT;
  }

  RunIndex index() {
    return index.get();
  }

  /** Whether neither has a NULL, and their runs have the same extremes with the same meaning. */
  boolean hasStatisticsOf(StoredColumn other) {
    return chunk.nulls() == 0
        && other.chunk.nulls() == 0
        && (type.storage() != DataType.Storage.TEXT
            || (pages == other.pages && chunk.words() == other.chunk.words()))
        && Arrays.equals(index().minima, other.index().minima)
        && Arrays.equals(index().maxima, other.index().maxima);
  }

  /** Of a text column. */
  Dictionary dictionary() {
    return words.get(chunk.words()).get();
  }
}
