package dev.tufa.adapter.objects;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import dev.tufa.adapter.analysis.Analyzer;
import dev.tufa.adapter.catalog.Catalog;
import dev.tufa.adapter.catalog.Listing;
import dev.tufa.adapter.catalog.Redefinition;
import dev.tufa.adapter.catalog.StorageOptions;
import dev.tufa.adapter.parse.SourceLocation;
import dev.tufa.adapter.parse.SqlErrors;
import dev.tufa.adapter.parse.SqlReader;
import dev.tufa.adapter.parse.SqlText;
import dev.tufa.adapter.session.Result;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What CREATE STREAM or CREATE TABLE says after the name, as text that ALTER edits. */
final class DeclaredColumns {
  private static final List<String> OPTIONS_OF_COLUMNS =
      List.of("time_column", "series_key", "deduplicate_by");
  private static final Pattern CONSTRAINTS =
      Pattern.compile("(?is)\\s+(NOT\\s+NULL|NULL|PRIMARY\\s+KEY)\\b[^)]*$");
  private static final Pattern NOT_NULL = Pattern.compile("(?is)\\s+NOT\\s+NULL\\b");

  /** {@code origin} is its position before the ALTER, or -1. */
  private record Item(String name, String typeAndConstraints, int origin) {}

  private final Listing old;
  private final List<Item> items = new ArrayList<>();
  private final List<String> primaryKey = new ArrayList<>();
  private final Map<String, String> options = new LinkedHashMap<>();
  private String name;

  private DeclaredColumns(Listing old, String body) {
    this.old = old;
    name = old.name();
    SqlReader reader = SqlReader.ofAccepted(body);
    reader.bracketed(
        () ->
            reader.accept("PRIMARY", "KEY")
                ? primaryKey.addAll(reader.bracketed(reader::name))
                : items.add(new Item(reader.name(), reader.item(), items.size())));
    options.putAll(reader.options().asMap());
    options.putAll(StorageOptions.altered(old.entry()).asMap());
  }

  /** Runs ALTER STREAM or ALTER TABLE, from after the name. */
  static Result.Updated alter(Catalog catalog, String name, SqlReader reader) {
    synchronized (catalog) {
      Listing old = catalog.scope().get(name, new SourceLocation(0, 0));
      DeclaredColumns declared = new DeclaredColumns(old, catalog.bodyOf(old));
      String unchanged = declared.text();
      do {
        declared.change(reader);
      } while (reader.accept(","));
      reader.end();
      List<Integer> origins = declared.items.stream().map(Item::origin).toList();
      if (declared.text().equals(unchanged)
          && declared.name.equals(old.name())
          && !origins.contains(-1)) {
        return Result.Updated.NOTHING;
      }
      catalog
          .scope()
          .find(declared.name)
          .filter(other -> !other.equals(old))
          .ifPresent(
              other -> {
                throw new TufaException(
                    ErrorCode.DUPLICATE_OBJECT,
                    "There is already the " + other.describe() + ". Choose another name.");
              });
      try {
        Redefinition.alter(catalog, old, declared.name, declared.text(), origins);
      } catch (TufaException e) {
        throw new TufaException(
            e.code(), SqlErrors.withoutLocation(e), e); // It is in our own text.
      }
      return Result.Updated.NOTHING;
    }
  }

  private void change(SqlReader reader) {
    if (reader.accept("ADD")) {
      add(reader);
    } else if (reader.accept("DROP")) {
      drop(reader);
    } else if (reader.accept("RENAME", "TO")) {
      name = reader.objectName();
    } else if (reader.accept("RENAME")) {
      rename(reader);
    } else if (reader.accept("ALTER")) {
      widen(reader);
    } else if (reader.isAt("SET")) {
      options.putAll(reader.changes().asMap());
    } else if (reader.accept("RESET")) {
      reader.bracketed(() -> reset(reader));
    } else {
      throw reader.expected("ADD COLUMN, DROP COLUMN, ALTER COLUMN, RENAME, SET or RESET");
    }
  }

  private String reset(SqlReader reader) {
    SourceLocation position = reader.position();
    String option = reader.name().toLowerCase(Locale.ROOT);
    if (options.remove(option) == null) {
      throw position.error(
          ErrorCode.INVALID_PARAMETER,
          "The " + old.describe() + " has not set the option " + option + ".");
    }
    return option;
  }

  private void add(SqlReader reader) {
    reader.accept("COLUMN");
    boolean ifNotExists = reader.accept("IF", "NOT", "EXISTS");
    Item item = new Item(reader.name(), reader.item(), -1);
    if (!ifNotExists || indexOf(item.name) < 0) {
      items.add(item);
    }
  }

  private void drop(SqlReader reader) {
    reader.accept("COLUMN");
    boolean ifExists = reader.accept("IF", "EXISTS");
    SourceLocation position = reader.position();
    String column = reader.name();
    if (ifExists && indexOf(column) < 0) {
      return;
    }
    if (primaryKey.stream().anyMatch(column::equalsIgnoreCase)) {
      throw position.error(
          ErrorCode.OBJECT_IN_USE, column + " is part of the primary key, which cannot change.");
    }
    items.remove(find(column, position));
    if (items.isEmpty()) {
      throw position.error(
          ErrorCode.INVALID_QUERY,
          column + " is the only column. DROP the " + old.describe() + " instead.");
    }
  }

  private void rename(SqlReader reader) {
    int at = readColumn(reader);
    reader.expect("TO");
    Item item = items.get(at);
    String to = reader.name();
    items.set(at, new Item(to, item.typeAndConstraints, item.origin));
    UnaryOperator<String> renamed = each -> each.equalsIgnoreCase(item.name) ? to : each;
    primaryKey.replaceAll(renamed);
    for (String option : OPTIONS_OF_COLUMNS) {
      options.computeIfPresent(
          option,
          (same, names) ->
              Splitter.on(',')
                  .trimResults()
                  .splitToStream(names)
                  .map(renamed)
                  .collect(joining(", ")));
    }
  }

  private void widen(SqlReader reader) {
    int at = readColumn(reader);
    Item item = items.get(at);
    String text;
    if (reader.accept("DROP", "NOT", "NULL")) {
      text = NOT_NULL.matcher(item.typeAndConstraints).replaceAll("");
    } else if (reader.accept("TYPE") || reader.accept("SET", "DATA", "TYPE")) {
      text =
          reader.item()
              + CONSTRAINTS
                  .matcher(item.typeAndConstraints)
                  .results()
                  .map(MatchResult::group)
                  .collect(joining());
    } else {
      throw reader.expected("TYPE or DROP NOT NULL");
    }
    items.set(at, new Item(item.name, text, item.origin));
  }

  private int readColumn(SqlReader reader) {
    reader.accept("COLUMN");
    SourceLocation position = reader.position();
    return find(reader.name(), position);
  }

  private int find(String column, SourceLocation position) {
    int at = indexOf(column);
    if (at < 0) {
      throw position.error(
          ErrorCode.INVALID_QUERY,
          "Column '"
              + column
              + "' not found. "
              + Analyzer.columnsOf(requireNonNull(old.object().relation())));
    }
    return at;
  }

  private int indexOf(String column) {
    return Iterables.indexOf(items, item -> item.name.equalsIgnoreCase(column));
  }

  private String text() {
    Stream<String> key =
        primaryKey.isEmpty()
            ? Stream.of()
            : Stream.of("PRIMARY KEY (" + SqlText.names(primaryKey) + ")");
    return Stream.concat(
                items.stream().map(item -> SqlText.name(item.name) + " " + item.typeAndConstraints),
                key)
            .collect(joining(", ", "(", ")"))
        + SqlText.options(options);
  }
}
