# Makes the install script fit to run again. What cannot be replaced is left to the files of sql/updates/OLD/.
/^\\echo/d
/^CREATE (OR REPLACE |FUNCTION|PROCEDURE|AGGREGATE|VIEW)/! {
    /^CREATE / {
        :statement
        /;( *--[^\n]*)?$/d
        N
        b statement
    }
}
s/^CREATE (FUNCTION|PROCEDURE|AGGREGATE|VIEW)/CREATE OR REPLACE \1/
/^DO \$\$/,/^END \$\$;/ s/^( +)CREATE FUNCTION/\1CREATE OR REPLACE FUNCTION/
