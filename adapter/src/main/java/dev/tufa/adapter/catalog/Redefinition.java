package dev.tufa.adapter.catalog;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import dev.tufa.adapter.parse.SqlErrors;
import dev.tufa.adapter.parse.SqlText;
import dev.tufa.adapter.relation.Relation;
import dev.tufa.adapter.relation.StreamRelation;
import dev.tufa.adapter.relation.ViewRelation;
import dev.tufa.storage.store.CatalogEntry;
import dev.tufa.storage.store.Definition;
import dev.tufa.storage.store.LogSpec;
import dev.tufa.storage.store.Revision;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One change in place, to a stream, a table or a view, with all that follows from it. Everything
 * that reads the object is first designed against what it would become. Then the new definitions
 * are stored in one commit, and the objects concerned are opened again. Runs under the catalog's
 * lock.
 */
public final class Redefinition {
  /** The property that differs each time an object is made anew for the sake of what it reads. */
  public static final String RENEWAL = "renewal";

  /** The property with the text that an object was given, if ALTER has changed that since. */
  public static final String DECLARED = "declared";

  /** The property with the name that the stream of a source or a sink had before it was renamed. */
  public static final String FIRST_NAME = "first name of stream";

  /** {@code isAnew}: it cannot go on from its state, and is replaced as by CREATE OR REPLACE. */
  private record Step(Listing old, Revision revision, boolean isAnew) {}

  /** Stands for an object while others are designed against it. */
  private record Future(Relation relation) implements CatalogObject {}

  private final Catalog catalog;
  private final Listing root;
  private final Map<String, String> upcoming;
  private final CatalogScope before;
  private final String renewal = UUID.randomUUID().toString();
  private final List<Step> steps = new ArrayList<>();
  private final Set<Revision> shared = new LinkedHashSet<>();
  private final Map<String, String> renamedColumns = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  /** The relations that have those columns. */
  private final Set<String> carriers = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);

  private CatalogScope after;
  private String newName;

  /** {@code upcoming} has, by name, the texts that some readers are about to get anyway. */
  Redefinition(Catalog catalog, Listing root, Map<String, String> upcoming) {
    this.catalog = catalog;
    this.root = root;
    this.upcoming = upcoming;
    before = catalog.scope();
    after = before;
    newName = root.name();
  }

  /**
   * Carries out an ALTER. The caller has held the catalog's lock since it found {@code old}.
   *
   * @param body what CREATE would now say after the name
   * @param origins for each column, its position so far, or -1 if it is new
   */
  public static void alter(
      Catalog catalog, Listing old, String name, String body, List<Integer> origins) {
    Definition definition = old.entry().definition();
    Map<String, String> properties = new LinkedHashMap<>();
    properties.put(
        DECLARED,
        definition.properties().getOrDefault(DECLARED, Header.bodyOf(catalog, definition.ddl())));
    new Redefinition(catalog, old, Map.of())
        .run(
            new Definition(old.kind(), name, Header.statement(old.kind(), name, body), properties),
            origins);
  }

  /** Without {@code origins}, columns are matched by name. */
  void run(Definition wanted, @Nullable List<Integer> origins) {
    newName = wanted.name();
    Foreseen next = Designs.foresee(catalog, root, wanted, origins, before);
    Schema columns = requireNonNull(root.object().relation()).schema();
    for (int i = 0; origins != null && i < origins.size(); i++) {
      String name = next.relation().schema().column(i).name();
      if (origins.get(i) >= 0 && !columns.column(origins.get(i)).name().equals(name)) {
        renamedColumns.put(columns.column(origins.get(i)).name(), name);
      }
    }
    carriers.add(root.name());
    after = after.with(root.name(), null);
    foresee(root, wanted, next.dependencies(), next.relation());
    steps.add(new Step(root, new Revision(root.entry(), wanted, next.layout(), null), false));
    for (Listing reader : Lists.reverse(before.withDependants(root))) {
      if (!reader.equals(root)) {
        follow(reader);
      }
    }
    // A table's writers take turns by the monitor of its log.
    synchronized (root.object() instanceof Writable ? catalog.store().log(root.entry()) : this) {
      commit();
    }
  }

  private void foresee(
      Listing old, Definition definition, Set<String> dependencies, Relation relation) {
    after =
        after.with(
            definition.name(),
            new Listing(
                new CatalogEntry(old.entry().id(), definition),
                dependencies,
                new Future(relation)));
  }

  private void follow(Listing reader) {
    if (!isTouched(reader)) {
      return;
    }
    Definition old = reader.entry().definition();
    String planned = upcoming.get(reader.name());
    if (planned != null
        && tryUpcoming(reader, new Definition(old.kind(), old.name(), planned, Map.of()))) {
      return;
    }
    try {
      Map<String, String> properties =
          new LinkedHashMap<>(catalog.store().latest(reader.entry()).definition().properties());
      if (isConnector(reader)
          && !newName.equals(root.name())
          && reader.dependencies().contains(root.name())) {
        properties.putIfAbsent(FIRST_NAME, root.name());
      }
      Definition definition = new Definition(old.kind(), old.name(), reworded(reader), properties);
      if (relianceOf(reader) == Reliance.TEXT) {
        followView(reader, definition);
      } else if (!continues(reader, definition)) {
        replace(reader, definition);
      }
    } catch (TufaException e) {
      throw new TufaException(
          ErrorCode.OBJECT_IN_USE,
          "Cannot change the %s: that would break the %s. %s Change or DROP %s first."
              .formatted(
                  root.describe(),
                  reader.describe(),
                  SqlErrors.withoutLocation(e),
                  SqlText.name(reader.name())),
          e);
    }
  }

  private boolean tryUpcoming(Listing reader, Definition definition) {
    try {
      if (relianceOf(reader) == Reliance.TEXT) {
        followView(reader, definition);
      } else if (!isConnector(reader) && !mayStay(reader)) {
        Designs.check(catalog, definition.ddl(), after);
        replace(reader, definition);
      } else {
        return false;
      }
      return true;
    } catch (TufaException e) {
      return false; // It may need something that does not exist yet.
    }
  }

  private Reliance relianceOf(Listing listing) {
    return catalog.kind(listing.kind()).reliance();
  }

  private static boolean isConnector(Listing reader) {
    return reader.object().relation() == null;
  }

  private boolean isTouched(Listing reader) {
    return before.beneath(reader.dependencies()).stream()
        .anyMatch(input -> !input.equals(successorOf(input)));
  }

  private Listing successorOf(Listing input) {
    return after.find(input.equals(root) ? newName : input.name()).orElseThrow();
  }

  private String reworded(Listing reader) {
    String ddl = reader.entry().definition().ddl();
    boolean isRenamed =
        !newName.equals(root.name())
            && reader.dependencies().stream().anyMatch(root.name()::equalsIgnoreCase);
    boolean hasRenamedColumns =
        !renamedColumns.isEmpty() && reader.dependencies().stream().anyMatch(carriers::contains);
    if (!isRenamed && !hasRenamedColumns) {
      return ddl;
    }
    String body = Header.bodyOf(catalog, ddl);
    String text = body;
    if (hasRenamedColumns) {
      refuseCapture(reader, new Renaming(text));
      text = new Renaming(text).columns(renamedColumns);
      Relation output = reader.object().relation();
      if (output != null
          && new Renaming(text).spellsOutColumns()
          && output.schema().names().stream().anyMatch(renamedColumns::containsKey)) {
        text = "(" + SqlText.names(output.schema().names()) + ") " + text;
      }
    }
    if (isRenamed) {
      text =
          new Renaming(text)
              .relation(
                  root.name(),
                  newName,
                  inputs(reader).anyMatch(input -> input.schema().indexOf(root.name()) >= 0));
    }
    return text.equals(body) ? ddl : Header.statement(reader.kind(), reader.name(), text);
  }

  private Stream<Relation> inputs(Listing reader) {
    return reader.dependencies().stream().map(before::relation);
  }

  private void refuseCapture(Listing reader, Renaming text) {
    renamedColumns.forEach(
        (from, to) -> {
          boolean isTaken =
              (text.mentionsColumn(to) && !renamedColumns.containsKey(to))
                  || inputs(reader)
                      .anyMatch(
                          input ->
                              !carriers.contains(input.name()) && input.schema().indexOf(to) >= 0);
          if (text.mentionsColumn(from) && isTaken) {
            throw new TufaException(
                ErrorCode.OBJECT_IN_USE, "The name " + to + " has a meaning there already.");
          }
        });
  }

  private void followView(Listing view, Definition definition) {
    Schema old = requireNonNull(view.object().relation()).schema();

    Foreseen next = Designs.foresee(catalog, view, definition, null, after);
    if (renamedColumns.keySet().stream().anyMatch(name -> old.indexOf(name) >= 0)
        && !next.relation().schema().names().equals(old.names())) {
      carriers.add(view.name());
    }
    foresee(view, definition, next.dependencies(), next.relation());
    steps.add(new Step(view, new Revision(view.entry(), definition, null, null), false));
  }

  /**
   * Whether a rule, a source or a sink can go on from its state. If it must restart, that is noted.
   */
  private boolean continues(Listing reader, Definition definition) {
    if (mayStay(reader) && definition.ddl().equals(reader.entry().definition().ddl())) {
      return true;
    }
    if (!keepsMeaning(reader, definition)) {
      return false;
    }
    try {
      requireSameOutput(
          reader, Designs.of(catalog, definition, pinned(after, reader), Creation.Occasion.TRYING));
    } catch (TufaException e) {
      if (isConnector(reader)) {
        throw e;
      }
      return false; // It may use a column that is wider now.
    }
    CatalogObject.Succession succession = reader.object().succession();
    Map<String, String> properties = new LinkedHashMap<>(definition.properties());
    properties.putAll(succession.properties());
    Optional.ofNullable(succession.shared()).ifPresent(shared::add);
    add(
        reader,
        new Revision(reader.entry(), definition.withProperties(properties), null, null),
        false);
    return true;
  }

  /** Whether nothing that it sees has changed. */
  private boolean mayStay(Listing reader) {
    boolean seesAll = relianceOf(reader) == Reliance.LATEST_COLUMNS;
    CatalogScope then = seesAll ? before : pinned(before, reader);
    CatalogScope now = seesAll ? after : pinned(after, reader);
    return before.beneath(reader.dependencies()).stream()
        .allMatch(
            input -> {
              Listing next = successorOf(input);
              return input.equals(next)
                  || (input.object().relation() instanceof ViewRelation
                      ? input.entry().definition().ddl().equals(next.entry().definition().ddl())
                      : then.relation(input.name()).equals(now.relation(next.name())));
            });
  }

  private boolean keepsMeaning(Listing reader, Definition definition) {
    if (isConnector(reader)) {
      return true;
    }
    List<Listing> inputs = before.beneath(reader.dependencies());
    return !(root.object().relation() instanceof ViewRelation)
        && inputs.stream()
            .noneMatch(
                input ->
                    upcoming.containsKey(input.name())
                        && !input.equals(root)
                        && input.object().relation() instanceof ViewRelation)
        && statesFit(reader, definition);
  }

  private boolean statesFit(Listing reader, Definition definition) {
    try {
      CatalogScope seen = pinned(after, reader);
      boolean lacksColumns =
          relianceOf(reader) == Reliance.WHOLE_ROWS
              && reader.dependencies().stream()
                  .map(name -> seen.relation(name.equalsIgnoreCase(root.name()) ? newName : name))
                  .anyMatch(Pins::lacksColumns);
      return !lacksColumns
          && Designs.statesOf(catalog, definition, seen)
              .containsAll(
                  Designs.statesOf(catalog, reader.entry().definition(), pinned(before, reader)));
    } catch (TufaException e) {
      return false;
    }
  }

  private CatalogScope pinned(CatalogScope scope, Listing reader) {
    return scope.pinned(new Pins(catalog, reader.entry().definition()));
  }

  private void replace(Listing reader, Definition wanted) {
    refuseLoss();
    Map<String, String> properties = new LinkedHashMap<>(wanted.properties());
    properties.put(RENEWAL, renewal);
    properties.put(Replacements.REPLACES, "");
    properties.remove(Replacements.TABLE_CLOCK);
    Blueprint blueprint =
        Designs.of(catalog, wanted.ddl(), properties, after, Creation.Occasion.CREATING);
    requireSameOutput(reader, blueprint);
    Pins.renew(properties, after, blueprint.dependencies());
    add(
        reader,
        new Revision(reader.entry(), wanted.withProperties(properties), null, blueprint.log()),
        true);
  }

  /** A rule that warms up under another lateness would judge its last rows twice, or never. */
  private void refuseLoss() {
    if (root.object().relation() instanceof StreamRelation then
        && successorOf(root).object().relation() instanceof StreamRelation now
        && then.timing().latenessMillis() != now.timing().latenessMillis()) {
      throw new TufaException(
          ErrorCode.OBJECT_IN_USE, "It cannot take along the rows that wait in it.");
    }
  }

  private static void requireSameOutput(Listing reader, Blueprint blueprint) {
    LogSpec log = blueprint.log();
    if (log != null
        && reader.object().relation() instanceof StreamRelation output
        && !output.schema().equals(log.schema())) {
      throw new TufaException(
          ErrorCode.OBJECT_IN_USE, "Its own stored rows have the column as it is now.");
    }
  }

  /** A rule's output takes its timing from the rule's input. */
  private void add(Listing reader, Revision revision, boolean isAnew) {
    steps.add(new Step(reader, revision, isAnew));
    if (reader.object().relation() instanceof StreamRelation output
        && root.object().relation() instanceof StreamRelation then
        && successorOf(root).object().relation() instanceof StreamRelation now
        && !then.timing().equals(now.timing())) {
      foresee(
          reader,
          revision.definition(),
          reader.dependencies(),
          new StreamRelation(output.name(), output.log(), now.timing().derived(), output.plays()));
    }
  }

  private void commit() {
    steps.stream().filter(Step::isAnew).forEach(step -> catalog.announce(step.old));
    // A shared job saves its state first, while it still has all its members.
    List<CatalogEntry> entries =
        catalog
            .store()
            .revise(Stream.concat(shared.stream(), steps.stream().map(Step::revision)).toList());
    for (Step step : steps) {
      step.old.object().close();
      if (step.isAnew) {
        step.old.object().dropped();
      } else {
        step.old.object().succeeded();
      }
    }
    CatalogScope scope = before.with(root.name(), null);
    for (int i = 0; i < steps.size(); i++) {
      Listing opened = catalog.reopen(entries.get(shared.size() + i), scope, steps.get(i).isAnew);
      scope = scope.with(opened.name(), opened);
    }
    catalog.kinds().forEach(kind -> kind.reopened(catalog));
    catalog.publish(scope);
  }
}
