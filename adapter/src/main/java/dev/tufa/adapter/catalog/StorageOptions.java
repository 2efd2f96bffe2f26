package dev.tufa.adapter.catalog;

import com.google.common.base.Preconditions;
import com.google.common.base.Splitter;
import com.google.common.primitives.Ints;
import dev.tufa.adapter.parse.SqlReader;
import dev.tufa.adapter.parse.WithClause;
import dev.tufa.storage.job.JobOptions;
import dev.tufa.storage.log.Retention;
import dev.tufa.storage.store.CatalogEntry;
import dev.tufa.storage.store.Store;
import dev.tufa.streaming.batch.Values;
import dev.tufa.streaming.time.Span;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The options that say how much an object keeps. They alone can be changed by ALTER ... SET. */
public final class StorageOptions {
  public static final String RETENTION = "retention";
  public static final List<String> OF_JOBS =
      List.of("snapshot_every", "max_keys", "max_frame_rows", "max_state_bytes", RETENTION);

  private static final String ALTERED = "altered.";
  private static final Pattern SIZE = Pattern.compile("(?i)([0-9.]+) *(B|BYTES|KB|MB|GB|TB)");
  private static final List<String> UNITS = List.of("KB", "MB", "GB", "TB");

  private StorageOptions() {}

  /** Reads {@code SET (name = value, ...)} to the statement's end. */
  public static WithClause readSet(SqlReader reader, List<String> allowed) {
    WithClause changes = reader.changes();
    reader.end();
    changes.allowOnly(allowed.toArray(String[]::new));
    return changes;
  }

  /** Keeps what ALTER set with the object, for {@link #altered} to find after a restart. */
  public static void save(Store store, CatalogEntry entry, WithClause changes) {
    Map<String, String> properties = new HashMap<>();
    changes.asMap().forEach((name, value) -> properties.put(ALTERED + name, value));
    store.addProperties(entry, properties);
  }

  public static WithClause altered(CatalogEntry entry) {
    Map<String, String> options = new HashMap<>();
    entry
        .definition()
        .properties()
        .forEach(
            (name, value) -> {
              if (name.startsWith(ALTERED)) {
                options.put(name.substring(ALTERED.length()), value);
              }
            });
    return WithClause.of(options);
  }

  public static JobOptions job(WithClause options, JobOptions others) {
    return new JobOptions(
        count(options, "snapshot_every").orElse(others.snapshotEveryRows()),
        count(options, "max_keys").orElse(others.maxKeys()),
        count(options, "max_frame_rows").map(Ints::saturatedCast).orElse(others.maxFrameRows()),
        options
            .value("max_state_bytes", "a size such as 512 MB", StorageOptions::bytes)
            .orElse(others.maxStateBytes()),
        retention(options).orElse(others.retention()));
  }

  private static Optional<Long> count(WithClause options, String name) {
    if (options.integer(name).filter(value -> value <= 0).isPresent()) {
      throw options.invalid(name, "must be at least 1");
    }
    return options.integer(name);
  }

  public static Optional<Retention> retention(WithClause options) {
    return options.value(
        RETENTION,
        "an age such as 7 DAYS, a size such as 10 GB, both as in '7 DAYS, 10 GB', or FOREVER",
        StorageOptions::retention);
  }

  private static Retention retention(String text) {
    if (text.equalsIgnoreCase("forever")) {
      return Retention.FOREVER;
    }
    long age = Long.MAX_VALUE;
    long size = Long.MAX_VALUE;
    for (String part : Splitter.on(',').trimResults().split(text)) {
      if (SIZE.matcher(part).matches()) {
        size = Math.min(size, bytes(part));
      } else {
        SqlReader reader = new SqlReader(part);
        Span span = reader.duration();
        reader.end();
        // A month is taken at its longest, so that no row goes early.
        long millis =
            span.unit() == Span.Unit.MONTHS
                ? Math.multiplyExact(span.amount(), 31 * Values.MILLIS_PER_DAY)
                : span.millis();
        age = Math.min(age, millis);
      }
    }
    return new Retention(age, size);
  }

  private static long bytes(String text) {
    Matcher size = SIZE.matcher(text);
    boolean hasUnit = size.matches();
    int shift = hasUnit ? 10 * (UNITS.indexOf(size.group(2).toUpperCase(Locale.ROOT)) + 1) : 0;
    long bytes = (long) Math.scalb(Double.parseDouble(hasUnit ? size.group(1) : text), shift);
    Preconditions.checkArgument(bytes > 0);
    return bytes;
  }
}
