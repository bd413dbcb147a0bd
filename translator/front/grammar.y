/* The grammar. Actions only build nodes; their helpers are in nodes.h. */
%require "3.6"
%define api.pure full
%define api.prefix {grammar_}
%define api.token.prefix {TOKEN_}
%define api.value.type union
%define api.location.type {struct range}
%define parse.error custom
%define parse.lac full
%locations
%param {struct parser *p}
%expect 0

%code requires {
#include "translator/tree/ast.h"

struct parser;
}

%code {
#include "translator/front/nodes.h"
#include "translator/tree/tree.h"

#define YYLLOC_DEFAULT(range, rhs, n)                                         \
	((range) = (n) > 1 ? range_join(YYRHSLOC(rhs, 1), YYRHSLOC(rhs, n)) : \
			     YYRHSLOC(rhs, n))
/* A level of `else if` takes six entries, and nothing takes more than ten. */
#define YYMAXDEPTH (10 * MAX_TREE_DEPTH)
#define YYINITDEPTH 64
}

/* Bison counts errors for a parser to read, and clang warns if it does not. */
%initial-action { (void)yynerrs; }

%token END 0 "the end of the script"
/* From NAME to WHILE are the words. */
%token <const char *> NAME "a name"
	BREAK "'break'" CATCH "'catch'" CONTINUE "'continue'" DELETE "'delete'" ELSE "'else'"
	FOR "'for'" FOREACH "'foreach'" FUNCTION "'function'" GLOBAL "'global'" IF "'if'"
	IN "'in'" LIMIT "'limit'" NEXT "'next'" PRIVATE "'private'" PROBE "'probe'"
	RETURN "'return'" TRY "'try'" WHILE "'while'"
%token <const char *> NUMBER "a number" STRING "a string" TARGET "a $variable" DOLLARS "'$'"
	AT_NAME "an @name" EMBEDDED "embedded C"
%token <enum op> ASSIGN COMPARE MATCH SHIFT STEP
%token PLUS_ASSIGN "'+='" SAMPLE AND OR ARROW BIND
/* These never make a sentence; most do not get past the preprocessor. */
%token ARGUMENT DEFINE PP_OPEN PP_THEN PP_ELSE PP_CLOSE INVALID

/* Nothing has to end a statement, so wherever one could either end or go on, it goes on. */
%precedence ENDS
%precedence ';' ELSE NAME NUMBER STRING TARGET AT_NAME EMBEDDED '!' '~'
%right '=' PLUS_ASSIGN ASSIGN SAMPLE
%precedence '?'
%left OR
%left AND
%left '|'
%left '^'
%left '&'
%precedence IN
%left COMPARE MATCH
%left SHIFT
%left '.'
%left '+' '-'
%left '*' '/' '%'
%precedence UNARY
%precedence STEP ARROW DOLLARS '[' '('

%type <const char *> word pattern wild_pattern
%type <bool> privacy globals direction
%type <int64_t> number priority
%type <enum type> annotation
%type <struct variable *> global global_name parameter
%type <struct function *> function_head signature parameters
%type <struct probe_decl *> alias_names
%type <struct points *> points point marked_path path part
%type <struct stmt *> block statements statement simple_statement foreach_head foreach_keys
	foreach_key_list
%type <struct expr *> literal expression optional_expression arguments argument_list key key_list
	keys array variable slice operator catch_variable limit
%type <struct loop_variable *> loop_variable

%%

file:
	%empty
|	file declaration
|	file ';'
;

declaration:
	PROBE points block			{ probe_add(p, @$, $2, $3); }
|	PROBE alias_names '=' points block	{ alias_add(p, @$, $2, $4, $5, NULL); }
|	PROBE alias_names '=' points block ',' block { alias_add(p, @$, $2, $4, $5, $7); }
|	PROBE alias_names PLUS_ASSIGN points block { alias_add(p, @$, $2, $4, NULL, $5); }
|	globals
|	function_head block			{ function_add(p, $1, $2); }
|	function_head EMBEDDED			{ function_add_embedded(p, $1, @2, $2); }
|	function_head AT_NAME			{ function_add_primitive(p, $1, @2, $2); }
|	EMBEDDED				{ embedded_add(p, @1, $1); }
;

globals:
	privacy GLOBAL global			{ global_add(p, $3, $$ = $1); }
|	PRIVATE global				{ global_add(p, $2, $$ = true); }
|	globals ',' global			{ global_add(p, $3, $$ = $1); }
;

privacy:
	%empty					{ $$ = false; }
|	PRIVATE					{ $$ = true; }
;

global:
	global_name
|	global_name '=' literal			{ $$ = global_initialise(p, $1, $3); }
|	global_name '[' number ']'		{ $$ = global_size(p, $1, @3, $3); }
|	global_name '[' ']'
;

global_name:
	NAME					{ $$ = variable_new(p, @1, $1, TYPE_UNKNOWN); }
|	NAME '%'		{ $$ = variable_new(p, @1, $1, TYPE_UNKNOWN); $$->wraps = true; }
;

function_head:
	privacy FUNCTION NAME annotation signature priority
						{ $$ = function_name($5, @3, $3, $4, $1, $6); }
;

signature:
	'(' ')'					{ $$ = arena_new(p->u->arena, struct function); }
|	'(' parameters ')'			{ $$ = $2; }
|	'(' parameters ',' ')'			{ $$ = $2; }
;

parameters:
	parameter {
		$$ = parameter_add(p, arena_new(p->u->arena, struct function), $1);
	}
|	parameters ',' parameter		{ $$ = parameter_add(p, $1, $3); }
;

parameter:
	NAME annotation				{ $$ = variable_new(p, @1, $1, $2); }
;

annotation:
	%empty					{ $$ = TYPE_UNKNOWN; }
|	':' NAME				{ $$ = type_named(p, @2, $2); }
;

priority:
	%empty					{ $$ = p->file->source->library; }
|	':' number				{ $$ = $2; }
;

alias_names:
	points					{ $$ = alias_name(p, NULL, $1); }
|	alias_names '=' points			{ $$ = alias_name(p, $1, $3); }
;

points:
	point
|	points ',' point			{ $$ = points_append(p, $1, $3); }
;

point:
	marked_path
|	marked_path IF '(' expression ')'	{ $$ = points_condition(p, $1, $4); }
;

marked_path:
	path
|	path '?'				{ $$ = points_mark($1, false); }
|	path '!'				{ $$ = points_mark($1, true); }
;

path:
	part
|	path '.' part		{ if (!($$ = points_multiply(p, @$, $1, $3))) YYABORT; }
;

part:
	pattern					{ $$ = points_new(p, @$, $1, NULL); }
|	pattern '(' literal ')'			{ $$ = points_new(p, @$, $1, $3); }
|	'{' points '}'				{ $$ = $2; }
;

pattern:
	word
|	wild_pattern
|	wild_pattern NAME			{ $$ = pattern_join(p, @$, $1, $2); }
|	wild_pattern NUMBER			{ $$ = pattern_join(p, @$, $1, $2); }
;

wild_pattern:
	'*'					{ $$ = "*"; }
|	pattern '*'				{ $$ = pattern_join(p, @$, $1, "*"); }
;

word:
	NAME | BREAK | CATCH | CONTINUE | DELETE | ELSE | FOR | FOREACH | FUNCTION | GLOBAL | IF
|	IN | LIMIT | NEXT | PRIVATE | PROBE | RETURN | TRY | WHILE
;

literal:
	STRING					{ $$ = expr_string(p->u, @1, $1); }
|	number					{ $$ = expr_number(p->u, @1, $1); }
;

number:
	NUMBER					{ $$ = number_parse(p->u, @1, $1); }
|	'-' NUMBER		{ $$ = (int64_t)-(uint64_t)number_parse(p->u, @2, $2); }
;

block:
	'{' statements '}'			{ $$ = $2; $$->range = @$; }
;

statements:
	%empty					{ $$ = stmt_new(p->u, STMT_BLOCK, @$); }
|	statements statement			{ $$ = block_add(p, $1, $2); }
|	statements error {
		if (!parser_skip_statement(p))
			YYABORT;
		yyclearin;
		yyerrok;
		$$ = $1;
	}
;

statement:
	';'					{ $$ = stmt_new(p->u, STMT_BLOCK, @$); }
|	simple_statement %prec ENDS
|	simple_statement ';'
|	IF '(' expression ')' statement %prec ENDS { $$ = stmt_make(p, STMT_IF, @$, $3, $5, NULL); }
|	IF '(' expression ')' statement ELSE statement {
		$$ = stmt_make(p, STMT_IF, @$, $3, $5, $7);
	}
|	WHILE '(' expression ')' statement	{ $$ = stmt_make(p, STMT_LOOP, @$, $3, $5, NULL); }
|	FOR '(' optional_expression ';' optional_expression ';' optional_expression ')' statement {
		$$ = stmt_make(p, STMT_LOOP, @$, $5, $9, NULL);
		$$->init = $3;
		$$->step = $7;
	}
|	FOREACH '(' foreach_head limit ')' statement {
		$$ = $3;
		$$->range = @$;
		$$->each->limit = $4;
		$$->body = $6;
	}
;

simple_statement:
	block
|	expression %prec ENDS {
		$$ = stmt_make(p, STMT_EXPR, @$, $1, NULL, NULL);
	}
|	TRY block CATCH catch_variable block	{ $$ = stmt_make(p, STMT_TRY, @$, $4, $2, $5); }
|	DELETE expression %prec ENDS		{ $$ = delete_new(p, @$, $2); }
|	RETURN expression %prec ENDS	{ $$ = stmt_make(p, STMT_RETURN, @$, $2, NULL, NULL); }
|	RETURN %prec ENDS			{ $$ = stmt_new(p->u, STMT_RETURN, @$); }
|	BREAK					{ $$ = stmt_new(p->u, STMT_BREAK, @$); }
|	CONTINUE				{ $$ = stmt_new(p->u, STMT_CONTINUE, @$); }
|	NEXT					{ $$ = stmt_new(p->u, STMT_NEXT, @$); }
|	BIND TARGET '=' expression %prec ENDS {
		$$ = stmt_make(p, STMT_BIND, @$, $4, NULL, NULL);
		$$->init = expr_named(p, EXPR_TARGET, @2, $2 + 1);
	}
;

catch_variable:
	%empty					{ $$ = NULL; }
|	'(' NAME ')'				{ $$ = variable_use(p, @2, $2); }
;

foreach_head:
	foreach_keys IN slice			{ $$ = $1; $$->expr = $3; }
|	foreach_keys IN operator		{ $$ = $1; $$->expr = $3; }
|	foreach_keys IN slice direction		{ $$ = foreach_sort(p, $1, $3, @4, NULL, $4); }
|	foreach_keys IN slice AT_NAME direction	{ $$ = foreach_sort(p, $1, $3, @4, $4, $5); }
|	foreach_keys IN operator direction	{ $$ = foreach_sort(p, $1, $3, @4, NULL, $4); }
;

foreach_keys:
	loop_variable				{ $$ = foreach_key(p, NULL, $1); }
|	foreach_key_list ']'
|	loop_variable '=' loop_variable	{ $$ = foreach_value(p, foreach_key(p, NULL, $3), $1); }
|	loop_variable '=' foreach_key_list ']'	{ $$ = foreach_value(p, $3, $1); }
;

foreach_key_list:
	'[' loop_variable			{ $$ = foreach_key(p, NULL, $2); }
|	foreach_key_list ',' loop_variable	{ $$ = foreach_key(p, $1, $3); }
|	foreach_key_list ']' '[' loop_variable	{ $$ = foreach_key(p, $1, $4); }
;

loop_variable:
	NAME					{ $$ = loop_variable_new(p, @1, $1, false, false); }
|	NAME direction				{ $$ = loop_variable_new(p, @1, $1, true, $2); }
;

direction:
	'+'					{ $$ = false; }
|	'-'					{ $$ = true; }
;

limit:
	%empty					{ $$ = NULL; }
|	LIMIT expression			{ $$ = $2; }
;

slice:
	variable
|	slice '[' key_list ']'			{ $$ = index_new(p, @$, $1, $3); }
;

optional_expression:
	%empty					{ $$ = NULL; }
|	expression
;

expression:
	NUMBER			{ $$ = expr_number(p->u, @1, number_parse(p->u, @1, $1)); }
|	STRING					{ $$ = expr_string(p->u, @1, $1); }
|	TARGET					{ $$ = target_new(p, @1, NULL, $1); }
|	EMBEDDED				{ $$ = embedded_new(p, @1, $1); }
|	variable
|	operator
|	NAME '(' arguments ')'			{ $$ = call_new($3, EXPR_CALL, @$, $1); }
|	'(' expression ')'			{ $$ = $2; }
|	expression '[' key_list ']'		{ $$ = index_new(p, @$, $1, $3); }
|	expression ARROW word			{ $$ = target_new(p, @$, $1, $3); }
|	expression DOLLARS			{ $$ = pretty_new(p, @$, $1, $2); }
|	expression STEP				{ $$ = step_new(p, @$, $1, $2, STEP_POSTFIX); }
|	STEP expression %prec UNARY		{ $$ = step_new(p, @$, $2, $1, STEP_PREFIX); }
|	'&' expression %prec UNARY {
		$$ = expr_make(p->u, EXPR_ADDRESS, @$, $2, NULL);
	}
|	'+' expression %prec UNARY		{ $$ = unary_new(p, @$, OP_PLUS, $2); }
|	'-' expression %prec UNARY		{ $$ = unary_new(p, @$, OP_NEGATE, $2); }
|	'!' expression %prec UNARY		{ $$ = unary_new(p, @$, OP_NOT, $2); }
|	'~' expression %prec UNARY		{ $$ = unary_new(p, @$, OP_COMPLEMENT, $2); }
|	expression '*' expression		{ $$ = binary_new(p, @$, $1, OP_MULTIPLY, $3); }
|	expression '/' expression		{ $$ = binary_new(p, @$, $1, OP_DIVIDE, $3); }
|	expression '%' expression		{ $$ = binary_new(p, @$, $1, OP_REMAINDER, $3); }
|	expression '+' expression		{ $$ = binary_new(p, @$, $1, OP_ADD, $3); }
|	expression '-' expression		{ $$ = binary_new(p, @$, $1, OP_SUBTRACT, $3); }
|	expression '.' expression		{ $$ = binary_new(p, @$, $1, OP_CONCAT, $3); }
|	expression SHIFT expression		{ $$ = binary_new(p, @$, $1, $2, $3); }
|	expression COMPARE expression		{ $$ = binary_new(p, @$, $1, $2, $3); }
|	expression MATCH STRING			{ $$ = match_new(p, @$, $1, $2, $3); }
|	expression IN array		{ $$ = in_new(p, @$, operand_add(p, NULL, $1), $3); }
|	keys IN array				{ $$ = in_new(p, @$, $1, $3); }
|	expression '&' expression		{ $$ = binary_new(p, @$, $1, OP_BIT_AND, $3); }
|	expression '^' expression		{ $$ = binary_new(p, @$, $1, OP_BIT_XOR, $3); }
|	expression '|' expression		{ $$ = binary_new(p, @$, $1, OP_BIT_OR, $3); }
|	expression AND expression		{ $$ = binary_new(p, @$, $1, OP_AND, $3); }
|	expression OR expression		{ $$ = binary_new(p, @$, $1, OP_OR, $3); }
|	expression '?' expression ':' expression %prec '='
				{ $$ = expr_make(p->u, EXPR_TERNARY, @$, $1, $3, $5, NULL); }
|	expression '=' expression		{ $$ = assign_new(p, @$, $1, OP_NONE, $3); }
|	expression PLUS_ASSIGN expression	{ $$ = assign_new(p, @$, $1, OP_ADD, $3); }
|	expression ASSIGN expression		{ $$ = assign_new(p, @$, $1, $2, $3); }
|	expression SAMPLE expression	{ $$ = expr_make(p->u, EXPR_SAMPLE, @$, $1, $3, NULL); }
;

array:
	variable
|	operator
;

variable:
	NAME %prec ENDS				{ $$ = variable_use(p, @1, $1); }
|	AT_NAME %prec ENDS			{ $$ = expr_named(p, EXPR_VARIABLE, @1, $1); }
;

operator:
	AT_NAME '(' arguments ')'		{ $$ = call_new($3, EXPR_OPERATOR, @$, $1 + 1); }
;

/* Lists are gathered as the operands of a node that has no meaning yet. */
arguments:
	%empty					{ $$ = expr_new(p->u, EXPR_SEQUENCE, @$); }
|	argument_list
;

argument_list:
	expression				{ $$ = operand_add(p, NULL, $1); }
|	argument_list ',' expression		{ $$ = operand_add(p, $1, $3); }
;

keys:
	'[' key_list ']'			{ $$ = $2; }
|	keys '[' key_list ']'			{ $$ = operands_append(p, $1, $3); }
;

key_list:
	key					{ $$ = operand_add(p, NULL, $1); }
|	key_list ',' key			{ $$ = operand_add(p, $1, $3); }
;

key:
	expression
|	'*'					{ $$ = expr_new(p->u, EXPR_WILDCARD, @1); }
;

%%

static int yyreport_syntax_error(const yypcontext_t *context, struct parser *p)
{
	yysymbol_kind_t symbols[YYNTOKENS];
	const char *names[YYNTOKENS + 1] = { 0 };
	int count = yypcontext_expected_tokens(context, symbols, YYNTOKENS);

	for (int i = 0; i < count; i++)
		names[i] = yysymbol_name(symbols[i]);
	parser_report(p, names);
	return 0;
}
