package dev.tufa.adapter.expression;

import dev.tufa.streaming.memory.MemoryBudget;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The members of JSON objects that hold nothing but strings, as a series' labels do. Such a text
 * comes back with every sample, each time in another batch, so it is parsed once for the whole
 * process. What is remembered is bounded, and forgotten all at once. Thread-safe.
 */
final class LabelSets {
  private static final long MAX_BYTES = MemoryBudget.HEAP_BYTES / 24;
  private static final int MAX_MEMBERS = 256;
  private static final int ENTRY_BYTES = 88;

  /** Names and values take turns. */
  private static final Map<String, String[]> BY_TEXT = new ConcurrentHashMap<>();

  private static final Map<String, String> WORDS = new ConcurrentHashMap<>();
  private static final AtomicLong BYTES = new AtomicLong();

  private LabelSets() {}

  static String @Nullable [] find(String text) {
    return BY_TEXT.get(text);
  }

  static @Nullable String value(String[] members, String name) {
    for (int i = 0; i < members.length; i += 2) {
      if (members[i].equals(name)) {
        return members[i + 1];
      }
    }
    return null;
  }

  /** Remembers a document if it is of this kind. */
  static void offer(String text, @Nullable Object document) {
    if (!(document instanceof Map<?, ?> object)
        || object.size() > MAX_MEMBERS
        || !object.values().stream().allMatch(String.class::isInstance)) {
      return;
    }
    String[] members = new String[2 * object.size()];
    int count = 0;
    for (Map.Entry<?, ?> member : object.entrySet()) {
      members[count++] = shared((String) member.getKey());
      members[count++] = shared((String) member.getValue());
    }
    BY_TEXT.put(text, members);
    if (BYTES.addAndGet(ENTRY_BYTES + text.length() + (long) Integer.BYTES * count) > MAX_BYTES) {
      BYTES.set(0);
      BY_TEXT.clear();
      WORDS.clear();
    }
  }

  private static String shared(String word) {
    String known = WORDS.putIfAbsent(word, word);
    if (known != null) {
      return known;
    }
    BYTES.addAndGet(ENTRY_BYTES + word.length());
    return word;
  }
}
