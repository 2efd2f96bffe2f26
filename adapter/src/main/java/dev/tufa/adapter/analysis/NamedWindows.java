package dev.tufa.adapter.analysis;

import static java.util.Objects.requireNonNull;

import dev.tufa.adapter.parse.SourceLocation;
import dev.tufa.streaming.error.ErrorCode;
import java.util.Map;
import java.util.TreeMap;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlOrderBy;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlWindow;
import org.apache.calcite.sql.SqlWith;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.util.SqlShuttle;
import org.jspecify.annotations.Nullable;

/**
 * Writes out the windows of a SELECT's WINDOW clause where they are used. Calcite loses the frame
 * of a window that builds on another, minds the letter case of their names, and refuses two that
 * are alike.
 */
final class NamedWindows extends SqlShuttle {
  private final Map<String, SqlWindow> declared = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  private NamedWindows(SqlSelect select) {
    select.getWindowList().forEach(window -> declare((SqlWindow) window));
  }

  /** Changes a SELECT, or the ORDER BY around one, in place. */
  static void writeOut(SqlCall query) {
    if (query instanceof SqlOrderBy sort) {
      SqlNode body = sort.query instanceof SqlWith with ? with.body : sort.query;
      if (body instanceof SqlSelect select && !select.getWindowList().isEmpty()) {
        new NamedWindows(select).replaceIn(sort.orderList);
      }
    } else if (query instanceof SqlSelect select && !select.getWindowList().isEmpty()) {
      NamedWindows windows = new NamedWindows(select);
      windows.replaceIn(select.getSelectList());
      if (select.getQualify() != null) {
        select.setQualify(select.getQualify().accept(windows));
      }
      select.getWindowList().clear();
    }
  }

  private void replaceIn(SqlNodeList items) {
    for (int i = 0; i < items.size(); i++) {
      items.set(i, items.get(i).accept(this));
    }
  }

  private void declare(SqlWindow window) {
    SqlIdentifier name = requireNonNull(window.getDeclName());
    if (declared.put(name.getSimple(), window) != null) {
      throw SourceLocation.of(name)
          .error(ErrorCode.INVALID_QUERY, "There are two windows named " + name + ".");
    }
  }

  @Override
  public @Nullable SqlNode visit(SqlCall call) {
    if (call.isA(SqlKind.QUERY)) {
      return call;
    }
    return call.getKind() != SqlKind.OVER
        ? super.visit(call)
        : call.getOperator()
            .createCall(
                call.getParserPosition(),
                call.operand(0).accept(this),
                complete(call.operand(1), 0));
  }

  /** A new window with all that a name or a window in brackets stands for. */
  private SqlWindow complete(SqlNode written, int depth) {
    if (written instanceof SqlIdentifier name) {
      SqlWindow window = declared.get(name.getSimple());
      if (window == null || depth > declared.size()) {
        throw SourceLocation.of(name)
            .error(
                ErrorCode.INVALID_QUERY,
                "Window '" + name + (window == null ? "' not found." : "' builds on itself."));
      }
      return complete(window, depth + 1);
    }
    SqlWindow own = (SqlWindow) written;
    SqlWindow base = own.getRefName() == null ? own : complete(own.getRefName(), depth);
    boolean framed = own.getLowerBound() != null;
    boolean ordered = !own.getOrderList().isEmpty();
    if (own.getRefName() != null
        && (!own.getPartitionList().isEmpty()
            || (ordered && !base.getOrderList().isEmpty())
            || ((framed || ordered) && base.getLowerBound() != null))) {
      throw SourceLocation.of(own)
          .error(
              ErrorCode.INVALID_QUERY,
              "A window that builds on %s can add only the ORDER BY or the frame that would come next in it."
                  .formatted(own.getRefName()));
    }
    SqlWindow frame = framed ? own : base;
    SqlParserPos position = own.getParserPosition();
    return SqlWindow.create(
        null,
        null,
        base.getPartitionList().clone(position),
        (ordered ? own : base).getOrderList().clone(position),
        SqlLiteral.createBoolean(frame.isRows(), position),
        frame.getLowerBound(),
        frame.getUpperBound(),
        frame.isAllowPartial() ? null : SqlLiteral.createBoolean(false, position),
        frame.getExclude(),
        position);
  }
}
