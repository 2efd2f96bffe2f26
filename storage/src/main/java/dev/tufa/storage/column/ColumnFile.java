package dev.tufa.storage.column;

import dev.tufa.streaming.batch.Dictionary;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;

/**
 * A stretch of a stream's log that never changes, stored in {@link Stripe}s. {@link Footer} has the
 * format. A changed byte is a DAMAGED_DATA error when it is read.
 *
 * <p>Thread-safe, and readers do not wait for each other. It can be read after its path is deleted,
 * until all who opened or retained it have closed it.
 */
public final class ColumnFile implements AutoCloseable {
  private static final int VERIFIED_AT_ONCE = 64 * Pages.CONTENT;

  private final Pages pages;
  private final Footer footer;
  private final List<Lazy<Dictionary>> words;
  private final List<Stripe> stripes;
  private final AtomicInteger users;

  private ColumnFile(
      Pages pages,
      Footer footer,
      List<Lazy<Dictionary>> words,
      AtomicInteger users,
      FileSchema layout) {
    this.pages = pages;
    this.footer = footer;
    this.words = words;
    this.users = users;
    int[] places = layout.columnIds().stream().mapToInt(footer.columnIds()::indexOf).toArray();
    for (int i = 0; i < places.length; i++) {
      if (places[i] >= 0
          && footer.schema().type(places[i]).storage() != layout.schema().type(i).storage()) {
        throw pages.damaged("the columns are not those of its stream");
      }
    }

    stripes =
        footer.stripes().stream()
            .map(outline -> new Stripe(pages, layout, places, outline, words))
            .toList();
  }

  /** Opens a file to be read as rows of {@code layout}. */
  public static ColumnFile open(Path path, FileSchema layout) {
    return open(path, version -> layout);
  }

  /** Opens a file with a layout that is chosen by its {@link #schemaVersion}. */
  public static ColumnFile open(Path path, IntFunction<FileSchema> layouts) {
    Pages pages = new Pages(path);
    try {
      Footer footer = Footer.read(pages);
      List<Lazy<Dictionary>> words =
          footer.words().stream()
              .map(
                  place -> new Lazy<>(() -> Words.read(place.load(pages)), Dictionary::memoryBytes))
              .toList();
      return new ColumnFile(
          pages, footer, words, new AtomicInteger(1), layouts.apply(footer.version()));
    } catch (RuntimeException e) {
      pages.close();
      throw e;
    }
  }

  /** The same open file with other columns. To retain or close the one is to do so to the other. */
  public ColumnFile as(FileSchema layout) {
    return new ColumnFile(pages, footer, words, users, layout);
  }

  public Path path() {
    return pages.path;
  }

  /** On disk. */
  public long bytes() {
    return pages.fileBytes;
  }

  /** Of the schema under which it was written. */
  public int schemaVersion() {
    return footer.version();
  }

  public long firstOffset() {
    return stripes.get(0).firstOffset();
  }

  public long endOffset() {
    return stripes.get(stripes.size() - 1).endOffset();
  }

  public long lastClock() {
    return stripes.get(stripes.size() - 1).lastClock();
  }

  public long rowCount() {
    return stripes.stream().mapToLong(Stripe::rowCount).sum();
  }

  /** Long.MAX_VALUE if no row has a time. */
  public long minTime() {
    return stripes.stream().mapToLong(Stripe::minTime).min().orElseThrow();
  }

  /** Long.MIN_VALUE if no row has a time. */
  public long maxTime() {
    return stripes.stream().mapToLong(Stripe::maxTime).max().orElseThrow();
  }

  /** In order of arrival. There is at least one. */
  public List<Stripe> stripes() {
    return stripes;
  }

  /** Checks every byte. */
  public void verify() {
    for (long at = 0; at < pages.length(); at += VERIFIED_AT_ONCE) {
      pages.read(at, (int) Math.min(VERIFIED_AT_ONCE, pages.length() - at));
    }
  }

  /** Keeps it open until one more {@link #close}. False if it is closed already. */
  public boolean retain() {
    return users.getAndUpdate(count -> count > 0 ? count + 1 : 0) > 0;
  }

  @Override
  public void close() {
    if (users.decrementAndGet() == 0) {
      pages.close();
    }
  }
}
