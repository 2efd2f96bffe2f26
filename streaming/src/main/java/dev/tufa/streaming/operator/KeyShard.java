package dev.tufa.streaming.operator;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.Dictionary;
import dev.tufa.streaming.batch.LongVector;
import dev.tufa.streaming.batch.RowSelector;
import dev.tufa.streaming.batch.TextVector;
import it.unimi.dsi.fastutil.HashCommon;
import it.unimi.dsi.fastutil.bytes.ByteArrays;
import it.unimi.dsi.fastutil.ints.IntArrays;
import org.jspecify.annotations.Nullable;

/** Keeps one of several shares of the rows. All rows with one value of a column go to one share. */
public final class KeyShard implements Operator {
  private final int column;
  private final int share;
  private final int shares;
  private final RowSelector selector;
  private int[] selected = {};
  private @Nullable Dictionary dictionary;

  /** By code of the dictionary, below {@code judged}: 1 to keep the row, else 0. */
  private byte[] verdicts = {};

  private int judged;

  /** The column is of text or longs. */
  public KeyShard(int column, int share, int shares, RowSelector selector) {
    this.column = column;
    this.share = share;
    this.shares = shares;
    this.selector = selector;
  }

  @Override
  public Batch process(Batch rows, Step step) {
    selected = IntArrays.grow(selected, rows.size(), 0);
    int count =
        rows.column(column) instanceof TextVector text
            ? select(text, rows.size())
            : select(rows.longs(column), rows.size());
    return count == rows.size() ? rows : selector.select(rows, selected, count);
  }

  /** Whether it keeps the rows with a stored value that is not NULL. */
  public boolean keeps(Object value) {
    return owns(value.hashCode());
  }

  private boolean owns(int hash) {
    return (Integer.toUnsignedLong(HashCommon.murmurHash3(hash)) * shares) >>> 32 == share;
  }

  private int select(LongVector longs, int size) {
    int count = 0;
    for (int row = 0; row < size; row++) {
      selected[count] = row;
      count += owns(longs.isNull(row) ? 0 : Long.hashCode(longs.values[row])) ? 1 : 0;
    }
    return count;
  }

  private int select(TextVector text, int size) {
    if (text.dictionary != dictionary) {
      dictionary = text.dictionary;
      verdicts = ByteArrays.EMPTY_ARRAY;
      judged = 0;
    }
    int limit = text.dictionary.size();
    byte[] known = ByteArrays.grow(verdicts, limit);
    verdicts = known;
    for (; judged < limit; judged++) {
      known[judged] =
          (byte) (owns(judged == 0 ? 0 : text.dictionary.strings()[judged].hashCode()) ? 1 : 0);
    }
    int[] codes = text.codes;
    int[] rows = selected;
    boolean[] nulls = text.nulls;
    int count = 0;
    for (int row = 0; row < size; row++) {
      rows[count] = row;
      count += known[nulls != null && nulls[row] ? 0 : codes[row]];
    }
    return count;
  }
}
