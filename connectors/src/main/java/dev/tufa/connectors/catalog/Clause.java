package dev.tufa.connectors.catalog;

import dev.tufa.adapter.catalog.Blueprint;
import dev.tufa.adapter.catalog.CatalogObject;
import dev.tufa.adapter.catalog.Creation;
import dev.tufa.adapter.catalog.Listing;
import dev.tufa.adapter.catalog.Pauses;
import dev.tufa.adapter.catalog.Redefinition;
import dev.tufa.adapter.notice.Notice;
import dev.tufa.adapter.parse.Fragment;
import dev.tufa.adapter.parse.SourceLocation;
import dev.tufa.adapter.parse.SqlReader;
import dev.tufa.adapter.parse.SqlText;
import dev.tufa.adapter.parse.WithClause;
import dev.tufa.adapter.session.FileAccess;
import dev.tufa.connectors.incident.Journal;
import dev.tufa.connectors.worker.Secrets;
import dev.tufa.formats.text.Settings;
import dev.tufa.storage.store.CatalogEntry;
import dev.tufa.storage.store.Store;
import dev.tufa.streaming.error.TufaException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What the statements for a source and for a sink have in common.
 *
 * @param listing the stream that it fills or reads; null for all alerts
 * @param condition picks among all alerts
 */
record Clause(
    Creation creation,
    String kind,
    @Nullable Listing listing,
    @Nullable Fragment condition,
    SourceLocation position,
    WithClause written) {
  private static final String ALL_ALERTS = "ALL ALERTS";

  /** Reads {@code PREPOSITION stream WITH (...)}. */
  static Clause read(Creation creation, String kind, String preposition) {
    SqlReader reader = creation.reader();
    reader.expect(preposition);
    SourceLocation position = reader.position();
    Listing stream = creation.scope().get(reader.objectName(), position);
    WithClause written = reader.options();
    reader.end();
    return new Clause(creation, kind, stream, null, position, written);
  }

  /** As {@link #read}, or {@code FROM ALL ALERTS [WHERE ...] WITH (...)}. */
  static Clause readSink(Creation creation) {
    SqlReader reader = creation.reader();
    SourceLocation position = reader.position();
    if (!reader.accept("FROM", "ALL", "ALERTS")) {
      return read(creation, "sink", "FROM");
    }
    Fragment condition = reader.accept("WHERE") ? reader.expression() : null;
    WithClause written = reader.options();
    reader.end();
    return new Clause(creation, "sink", null, condition, position, written);
  }

  /** For one that names a stream. */
  Listing stream() {
    return Objects.requireNonNull(listing);
  }

  String streamName() {
    return listing == null ? ALL_ALERTS : listing.name();
  }

  /** A target that is named after the stream does not follow it to a new name. */
  String firstStreamName() {
    String first =
        creation
            .properties()
            .computeIfAbsent(Redefinition.FIRST_NAME, name -> inherited(name).orElse(null));
    return Objects.requireNonNullElse(first, streamName());
  }

  /** What follows the preposition. */
  String streamSql() {
    return listing != null
        ? SqlText.name(listing.name())
        : ALL_ALERTS + (condition == null ? "" : " WHERE " + condition.text());
  }

  private Set<String> dependencies() {
    return listing == null ? Set.of() : Set.of(listing.name());
  }

  /** Makes an object's opener from its options. */
  interface Designer {
    Function<CatalogEntry, CatalogObject> design(Settings options, Secrets secrets);
  }

  /** After a restart, options that no longer work leave an object that says why. */
  Blueprint blueprint(Map<String, String> environment, Designer designer) {
    Function<CatalogEntry, CatalogObject> opener;
    try {
      opener = design(environment, designer);
    } catch (TufaException e) {
      if (creation.occasion() != Creation.Occasion.RESTORING) {
        throw e;
      }
      opener = entry -> Idle.failed(this, e.getMessage());
    }
    if (Pauses.isPaused(creation.properties())) {
      opener = entry -> Idle.paused(this);
    }
    return new Blueprint(null, dependencies(), opener);
  }

  private Function<CatalogEntry, CatalogObject> design(
      Map<String, String> environment, Designer designer) {
    written
        .asMap()
        .forEach(
            (name, value) ->
                creation
                    .reader()
                    .refuseIf(
                        value.equals(Secrets.HIDDEN),
                        () ->
                            written.invalid(
                                name,
                                "is a secret that was left out of this text. Write its value, or name a variable as in '${TOKEN}'")));
    Secrets secrets = new Secrets(written.asWritten(), environment);
    try {
      Settings options = new Settings(secrets.options());
      options.required("type");
      return designer.design(options, secrets);
    } catch (TufaException e) {
      throw new TufaException(e.code(), secrets.hide(e.getMessage()));
    }
  }

  String type() {
    return written.text("type").orElse("").toLowerCase(Locale.ROOT);
  }

  Store store() {
    return creation.catalog().store();
  }

  /** What the object that this one replaces has kept under a name, if it had the same stream. */
  Optional<String> inherited(String property) {
    return creation
        .scope()
        .find(creation.name())
        .filter(
            old ->
                listing == null
                    ? old.entry().definition().properties().containsKey(Journal.PROPERTY)
                    : old.dependencies().contains(listing.name()))
        .map(old -> old.entry().definition().properties().get(property));
  }

  /** Unique in the world, and the same across restarts and replacements. */
  String id() {
    return creation
        .properties()
        .computeIfAbsent(
            "id", name -> inherited(name).orElseGet(() -> UUID.randomUUID().toString()));
  }

  /** A path keeps the meaning that it had for the object's creator. */
  FileAccess files() {
    return path ->
        Path.of(
            creation
                .properties()
                .computeIfAbsent(
                    "path " + Notice.digest(path),
                    name -> creation.access().files().resolve(path).toAbsolutePath().toString()));
  }

  @Override
  public String toString() {
    return kind + " " + creation.name();
  }
}
