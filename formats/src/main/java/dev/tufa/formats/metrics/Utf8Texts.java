package dev.tufa.formats.metrics;

import com.google.common.base.Utf8;
import dev.tufa.streaming.batch.Dictionary;
import it.unimi.dsi.fastutil.HashCommon;
import it.unimi.dsi.fastutil.bytes.ByteArrays;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Numbers distinct texts from 1, as a {@link Dictionary} does, but by their bytes, so that a text
 * that repeats makes no String. Not thread-safe.
 */
final class Utf8Texts {
  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final int ENTRY_BYTES = 64;

  /** Keeps a sender from choosing texts that collide. No code depends on it. */
  private static final long SEED = ThreadLocalRandom.current().nextLong();

  private final Room room;
  private byte[] bytes = ByteArrays.EMPTY_ARRAY;
  private int[] ends = new int[4];
  private String[] strings = new String[4];
  private int size = 1;

  /** A hash in the high half and a code in the low; 0 where there is none. */
  private long[] table = new long[8];

  Utf8Texts(Room room) {
    this.room = room;
  }

  int code(byte[] text, int from, int to) throws Malformed {
    int hash = hash(text, from, to);
    int mask = table.length - 1;
    for (int place = hash & mask; table[place] != 0; place = (place + 1) & mask) {
      int code = (int) table[place];
      if ((int) (table[place] >> 32) == hash && is(code, text, from, to)) {
        return code;
      }
    }
    return add(text, from, to, hash);
  }

  /** Whether a code, which may be one that is not given out yet, stands for this text. */
  boolean is(int code, byte[] text, int from, int to) {
    return code > 0
        && code < size
        && Arrays.equals(bytes, ends[code - 1], ends[code], text, from, to);
  }

  private static int hash(byte[] text, int from, int to) {
    long hash = SEED + to - from;
    int at = from;
    for (; at + Long.BYTES <= to; at += Long.BYTES) {
      hash = HashCommon.mix(hash ^ (long) WORDS.get(text, at));
    }
    long rest = 0;
    for (; at < to; at++) {
      rest = rest << 8 | (text[at] & 0xFF);
    }
    return (int) HashCommon.murmurHash3(hash ^ rest);
  }

  private int add(byte[] text, int from, int to, int hash) throws Malformed {
    room.take((long) ENTRY_BYTES + to - from);
    String string = RecentTexts.shared(decode(text, from, to), hash);
    if (size == strings.length) {
      grow();
    }
    int start = ends[size - 1];
    ends[size] = start + to - from;
    bytes = ByteArrays.grow(bytes, ends[size]);
    System.arraycopy(text, from, bytes, start, to - from);
    strings[size] = string;
    enter((long) hash << 32 | size);
    return size++;
  }

  static String decode(byte[] text, int from, int to) throws Malformed {
    String string = new String(text, from, to - from, StandardCharsets.UTF_8);
    if (string.indexOf('\ufffd') >= 0 && !Utf8.isWellFormed(text, from, to - from)) {
      throw new Malformed("'" + Malformed.excerpt(text, from, to) + "' is not UTF-8.");
    }
    return string;
  }

  private void grow() {
    strings = Arrays.copyOf(strings, size * 4);
    ends = Arrays.copyOf(ends, size * 4);
    long[] old = table;
    table = new long[size * 8];
    for (long entry : old) {
      if (entry != 0) {
        enter(entry);
      }
    }
  }

  private void enter(long entry) {
    int mask = table.length - 1;
    int place = (int) (entry >> 32) & mask;
    while (table[place] != 0) {
      place = (place + 1) & mask;
    }
    table[place] = entry;
  }

  String text(int code) {
    return strings[code];
  }

  Dictionary dictionary() {
    return Dictionary.of(Arrays.copyOf(strings, size), size);
  }
}
