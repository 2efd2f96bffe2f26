package dev.tufa.formats.metrics;

import dev.tufa.streaming.memory.MemoryBudget;
import org.jspecify.annotations.Nullable;

/**
 * Gives a text that recent requests had as the very same String. The log's cache then holds it
 * once, and the rules find it by a hash that is already known. Threads may race, since any answer
 * is right.
 */
final class RecentTexts {
  private static final int LONGEST = 400;
  private static final int SLOTS =
      Integer.highestOneBit((int) Math.min(1 << 20, MemoryBudget.HEAP_BYTES / 16 / LONGEST));
  private static final @Nullable String[] TEXTS = new String[SLOTS];
  private static final int[] HASHES = new int[SLOTS];

  private RecentTexts() {}

  static String shared(String text, int hash) {
    if (text.length() > LONGEST) {
      return text;
    }
    int first = hash & (SLOTS - 2);
    for (int slot = first; slot <= first + 1; slot++) {
      String known = HASHES[slot] == hash ? TEXTS[slot] : null;
      if (known != null && known.equals(text)) {
        return known;
      }
    }
    TEXTS[first + 1] = TEXTS[first];
    HASHES[first + 1] = HASHES[first];
    TEXTS[first] = text;
    HASHES[first] = hash;
    return text;
  }
}
