package dev.tufa.storage.log;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Dictionary;
import dev.tufa.streaming.batch.DoubleVector;
import dev.tufa.streaming.batch.LongVector;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.batch.TextVector;
import dev.tufa.streaming.batch.ValueCodec;
import dev.tufa.streaming.batch.Vector;
import it.unimi.dsi.fastutil.HashCommon;
import it.unimi.dsi.fastutil.longs.LongArrays;
import java.nio.ByteBuffer;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Hashes some columns of each row to 64 bits, never 0, and equally where {@code GROUP BY} calls the
 * values equal. Each hasher has a secret seed, so two are independent and nobody can choose keys
 * that collide. Not thread-safe.
 */
final class KeyHasher {
  private static final SecureRandom SEEDS = new SecureRandom();

  private final long seed = SEEDS.nextLong();
  private final long ofNull = SEEDS.nextLong();
  private final Schema schema;
  private final List<Integer> columns;
  private final List<Integer> outlined;
  private long[] hashes = {};
  private long[] values = {};

  // By column. Successive batches often share a dictionary.
  private final @Nullable Dictionary[] dictionaries;
  private final long[][] textHashes;

  KeyHasher(Schema schema, List<Integer> columns) {
    this(schema, columns, List.of());
  }

  /** Of the {@code outlined} columns it hashes only whether they are NULL. */
  KeyHasher(Schema schema, List<Integer> columns, List<Integer> outlined) {
    this.outlined = outlined;
    this.schema = schema;
    this.columns = columns;
    dictionaries = new Dictionary[schema.size()];
    textHashes = new long[schema.size()][0];
  }

  /** By row, lent until the next call. */
  long[] hash(Batch rows) {
    int size = rows.size();
    hashes = LongArrays.grow(hashes, size, 0);
    values = LongArrays.grow(values, size, 0);
    long[] result = hashes;
    Arrays.fill(result, 0, size, seed | 1);
    for (int column : columns) {
      long[] bits = bits(column, rows.column(column), size);
      boolean[] nulls = rows.column(column).nulls;
      for (int row = 0; row < size; row++) {
        result[row] = add(result[row], nulls != null && nulls[row] ? ofNull : bits[row]) | 1;
      }
    }
    for (int column : outlined) {
      boolean[] nulls = rows.column(column).nulls;
      for (int row = 0; nulls != null && row < size; row++) {
        result[row] = nulls[row] ? add(result[row], ofNull + column) | 1 : result[row];
      }
    }
    return result;
  }

  private static long add(long hash, long value) {
    return HashCommon.murmurHash3(hash ^ value);
  }

  private long[] bits(int column, Vector vector, int size) {
    if (vector instanceof LongVector longs) {
      return longs.values;
    } else if (vector instanceof DoubleVector doubles) {
      for (int row = 0; row < size; row++) {
        values[row] = Double.doubleToLongBits(doubles.values[row] + 0.0);
      }
    } else if (vector instanceof TextVector text) {
      hashTexts(column, text, size);
    } else {
      DataType type = schema.type(column);
      for (int row = 0; row < size; row++) {
        Object value = vector.get(row);
        values[row] = hash(ValueCodec.toBytes(out -> ValueCodec.write(out, type, value)));
      }
    }
    return values;
  }

  private void hashTexts(int column, TextVector text, int size) {
    if (dictionaries[column] != text.dictionary) {
      dictionaries[column] = text.dictionary;
      textHashes[column] = LongArrays.EMPTY_ARRAY;
    }
    // A table as long as the dictionary would cost a small batch more than its rows do.
    int distinct = text.dictionary.size();
    if (distinct <= 16L * size) {
      textHashes[column] = LongArrays.grow(textHashes[column], distinct);
    }
    long[] known = textHashes[column];
    int[] codes = text.codes;
    for (int row = 0; row < size; row++) {
      int code = codes[row];
      long hash = code < known.length ? known[code] : 0;
      if (hash == 0 && !text.isNull(row)) {
        hash = hash(text.text(row));
        if (code < known.length) {
          known[code] = hash;
        }
      }
      values[row] = hash;
    }
  }

  private long hash(String text) {
    long hash = add(seed, text.length());
    long word = 0;
    for (int at = 0; at < text.length(); at++) {
      word = word << Character.SIZE | text.charAt(at);
      if ((at & 3) == 3) {
        hash = add(hash, word);
      }
    }
    return add(hash, word);
  }

  private long hash(byte[] bytes) {
    long hash = add(seed, bytes.length);
    ByteBuffer words = ByteBuffer.wrap(bytes);
    int at = 0;
    for (; at + Long.BYTES <= bytes.length; at += Long.BYTES) {
      hash = add(hash, words.getLong(at));
    }
    long rest = 0;
    for (; at < bytes.length; at++) {
      rest = rest << Byte.SIZE | (bytes[at] & 0xFF);
    }
    return add(hash, rest);
  }
}
