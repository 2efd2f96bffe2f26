package dev.tufa.storage.log;

/**
 * When a log's oldest rows may go: once they arrived over {@code maxAgeMillis} ago, or the newer
 * ones fill {@code maxBytes}.
 */
public record Retention(long maxAgeMillis, long maxBytes) {
  public static final Retention FOREVER = new Retention(Long.MAX_VALUE, Long.MAX_VALUE);
}
