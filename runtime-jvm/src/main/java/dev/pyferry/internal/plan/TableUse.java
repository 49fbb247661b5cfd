package dev.pyferry.internal.plan;

import java.util.List;

/**
 * How a table function is called, beyond what any function is told.
 *
 * @param roles what each argument is; empty for a function of another shape
 * @param analyzing whether the plan calls the class's {@code analyze} method, in place of {@code eval}
 * @param state what {@code analyze} has left for the class's constructor, or empty
 * @param partitioned whether the rows come in groups, with a new object of the class for each
 */
public record TableUse(List<Role> roles, boolean analyzing, String state, boolean partitioned) {
    static final TableUse NONE = new TableUse(List.of(), false, "", false);

    /** A table is a struct of columns, which {@code analyze} and an Arrow function can tell from any other struct. */
    public enum Role {
        COLUMN,
        CONSTANT,
        TABLE
    }

    /** Whether a plan has the options of the capability {@code analyze}. Any other plan suits every worker. */
    boolean needsRoles() {
        return analyzing || !state.isEmpty() || roles.contains(Role.TABLE);
    }

    public TableUse withRoles(List<Role> roles) {
        return new TableUse(roles, analyzing, state, partitioned);
    }

    public TableUse asAnalyzing() {
        return new TableUse(roles, true, state, partitioned);
    }

    public TableUse withState(String state) {
        return new TableUse(roles, analyzing, state, partitioned);
    }

    public TableUse asPartitioned() {
        return new TableUse(roles, analyzing, state, true);
    }
}
