package dev.tufa.server.postgres;

import dev.tufa.server.http.Site;
import dev.tufa.server.postgres.wire.PgError;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * What a connection keeps by name. The empty name is replaced by its next use. Beyond a small
 * amount, what is kept counts against the server's budget for requests.
 */
final class Named<T> {
  private static final int FREE_BYTES = 256 << 10;

  private record Kept<T>(T value, int bytes) {}

  private final Site site;
  private final String noun;
  private final String unknownState;
  private final String duplicateState;
  private final int maxCount;
  private final Consumer<T> closer;
  private final Map<String, Kept<T>> kept = new HashMap<>();
  private int bytes;

  Named(
      Site site,
      String noun,
      String unknownState,
      String duplicateState,
      int maxCount,
      Consumer<T> closer) {
    this.site = site;
    this.noun = noun;
    this.unknownState = unknownState;
    this.duplicateState = duplicateState;
    this.maxCount = maxCount;
    this.closer = closer;
  }

  /** {@code size} is an estimate of its bytes. */
  void put(String name, T value, long size) {
    if (name.isEmpty()) {
      remove(name);
    } else if (kept.containsKey(name)) {
      throw new PgError(duplicateState, "There is already a %s %s.".formatted(noun, name));
    } else if (kept.size() >= maxCount || (long) bytes + size > site.limits().requestBytes()) {
      throw new PgError(
          PgError.LIMIT_EXCEEDED, "The connection keeps too many %ss. Close some.".formatted(noun));
    }
    // The one without a name is as large as a message at most, and soon replaced.
    int counted = name.isEmpty() ? 0 : (int) size;
    resize(bytes + counted);
    kept.put(name, new Kept<>(value, counted));
  }

  private void resize(int next) {
    int more = Math.max(next, FREE_BYTES) - Math.max(bytes, FREE_BYTES);
    if (more > 0) {
      site.reserveRequestBytes(more);
    } else if (more < 0) {
      site.releaseRequestBytes(-more);
    }
    bytes = next;
  }

  T get(String name) {
    Kept<T> found = kept.get(name);
    if (found == null) {
      throw new PgError(unknownState, "There is no %s \"%s\".".formatted(noun, name));
    }
    return found.value;
  }

  void remove(String name) {
    Kept<T> found = kept.remove(name);
    if (found != null) {
      resize(bytes - found.bytes);
      closer.accept(found.value);
    }
  }

  void removeIf(Predicate<T> unwanted) {
    for (String name : List.copyOf(kept.keySet())) {
      if (unwanted.test(get(name))) {
        remove(name);
      }
    }
  }
}
