package dev.tufa.streaming.batch;

import it.unimi.dsi.fastutil.Hash;
import it.unimi.dsi.fastutil.HashCommon;
import java.util.Arrays;

/**
 * Distinct strings, numbered from 1 in order of first sight. Code 0 stands for NULL.
 *
 * <p>It only grows, so one writer may add to it while other threads read the codes they were given.
 * It has a hash table of its own because interning is most of what appending a row costs, and a
 * general map's calls of {@code hashCode} and {@code equals} are virtual.
 */
public final class Dictionary {
  private static final int ENTRY_OVERHEAD_BYTES = 56;
  private static final String[] NO_KEYS = new String[1];
  private static final long[] NO_ENTRIES = new long[1];

  /** Up to this size the table is kept sparse, so that nearly every first probe hits. */
  private static final int SPARSE_TABLE = 1 << 15;

  private String[] keys = NO_KEYS;

  /** Beside each key, its hash in the high half and its code in the low; 0 where there is none. */
  private long[] entries = NO_ENTRIES;

  // The writer reads its own copies, because a volatile read waits for every write before it.
  private String[] written = new String[4];
  private int count = 1;

  private volatile String[] strings = written;
  private volatile int size = 1;
  private long memoryBytes;

  /** A sealed dictionary of distinct strings, by their codes. The first entry is not used. */
  public static Dictionary of(String[] strings, int size) {
    Dictionary dictionary = new Dictionary();
    dictionary.strings = strings;
    dictionary.size = size;
    for (int code = 1; code < size; code++) {
      dictionary.memoryBytes += ENTRY_OVERHEAD_BYTES + strings[code].length();
    }
    return dictionary;
  }

  /** The code of a string, which is added if new. */
  public int intern(String text) {
    return intern(text, text.hashCode());
  }

  /** For a writer that has a quicker hash of the text, and uses no other for this dictionary. */
  @SuppressWarnings("ReferenceEquality")
  public int intern(String text, int hash) {
    int place = firstPlace(hash);
    return keys[place] == text ? (int) entries[place] : search(text, hash);
  }

  /** Numbered names have near hashes, which this keeps apart and close together in memory. */
  private int firstPlace(int hash) {
    return (hash ^ (hash >>> 16)) & (keys.length - 1);
  }

  private int nextPlace(int place, int hash) {
    return (place + (HashCommon.mix(hash) | 1)) & (keys.length - 1);
  }

  private int search(String text, int hash) {
    for (int place = firstPlace(hash); entries[place] != 0; place = nextPlace(place, hash)) {
      if ((int) (entries[place] >> 32) == hash && keys[place].equals(text)) {
        return (int) entries[place];
      }
    }
    return add(text, hash);
  }

  private int add(String text, int hash) {
    int code = count++;
    if (code == written.length) {
      written = Arrays.copyOf(written, code * 2);
      strings = written;
    }
    written[code] = text;
    if (code * (keys.length < SPARSE_TABLE ? 8L : 2L) > keys.length) {
      growTable(keys.length * 2);
    }
    enter(text, (long) hash << 32 | code);
    memoryBytes += ENTRY_OVERHEAD_BYTES + text.length();
    size = count;
    return code;
  }

  /** Makes room for about so many strings at once. */
  public void reserve(int strings) {
    if (strings * 2L > keys.length) {
      growTable(HashCommon.arraySize(strings, Hash.FAST_LOAD_FACTOR));
    }
  }

  private void growTable(int length) {
    String[] oldKeys = keys;
    long[] oldEntries = entries;
    keys = new String[Math.max(16, length)];
    entries = new long[keys.length];
    for (int place = 0; place < oldKeys.length; place++) {
      if (oldEntries[place] != 0) {
        enter(oldKeys[place], oldEntries[place]);
      }
    }
  }

  private void enter(String text, long entry) {
    int hash = (int) (entry >> 32);
    int place = firstPlace(hash);
    while (entries[place] != 0) {
      place = nextPlace(place, hash);
    }
    keys[place] = text;
    entries[place] = entry;
  }

  /** Frees what only a writer needs. Nothing may be interned afterwards. */
  public void seal() {
    keys = NO_KEYS;
    entries = NO_ENTRIES;
  }

  /** The strings by code. The array may be longer than {@link #size()}. */
  public String[] strings() {
    return strings;
  }

  /** One more than the highest code. */
  public int size() {
    return size;
  }

  public long memoryBytes() {
    return memoryBytes;
  }
}
